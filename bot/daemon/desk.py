"""The dispatcher, as the parts that it connects see it."""

from collections.abc import Sequence
from typing import Protocol

from bot.daemon.block_lists import BlockLists
from bot.daemon.ledger import Ledger
from bot.daemon.recorder import Recorder
from bot.events import Challenge
from bot.game import GameContext
from bot.policy.seating import Seating
from bot.records import GameRecord
from bot.snapshot import Mode
from bot.tasks import Scope


class Desk(Protocol):
    context: GameContext
    scope: Scope
    ledger: Ledger
    block_lists: BlockLists
    recorder: Recorder
    mode: Mode

    @property
    def may_start_games(self) -> bool:
        """The bot wants games, may ask for them, and would hear that one has started."""

    def seating(self) -> Seating: ...

    def queue(self) -> Sequence[Challenge]: ...

    def has_started(self, game_id: str) -> bool: ...

    def is_playing_in(self, arena_id: str) -> bool: ...

    def on_arena_game(self, arena_id: str, is_new: bool) -> None: ...

    def on_end(self, record: GameRecord) -> None: ...

    async def replay_events(self) -> None:
        """Returns once the event stream has stated anew all challenges that are not offline."""

    async def catch_up(self) -> None:
        """Returns once every game that has started is known to the daemon."""

    def on_change(self) -> None:
        """Something may have become due."""
