"""Whether a new game may start now."""

from collections.abc import Callable
from dataclasses import dataclass

from bot.client.rate_limit import RateLimiter
from bot.common.clock import Clock
from bot.config import LiveConfig
from bot.daemon.challenges.block_lists import BlockLists
from bot.daemon.challenges.quotas import Quotas
from bot.daemon.event_stream import EventStream
from bot.model.snapshot import Mode
from bot.policy.slots import Slot, Slots


@dataclass(eq=False)
class Admission:
    config: LiveConfig
    events: EventStream
    block_lists: BlockLists
    quotas: Quotas
    rate_limit: RateLimiter
    clock: Clock

    def __post_init__(self) -> None:
        self.mode: Mode = "playing"
        # Each part that can have a game, or be about to, adds the function that lists its slots.
        self.slot_holders: list[Callable[[], list[Slot]]] = []

    @property
    def is_open(self) -> bool:
        """Whether the bot wants games, may ask for them, and would hear that one has started."""
        is_current = self.events.current_from <= self.clock.now() + 1e-6
        is_ready = is_current and self.block_lists.are_ready and self.rate_limit.has_room
        return self.mode == "playing" and is_ready and not self.config.untried_programs

    def slots(self) -> Slots:
        """Slots are counted afresh each time, so there is no counter that could leak one."""
        held = tuple(slot for slots_of_holder in self.slot_holders for slot in slots_of_holder())
        return Slots(held, self.quotas.bot_games.left(self.clock.wall()))
