"""Keeps the bot's arenas: the one that it plays in, and any that it is still leaving."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

import structlog

from bot.client import Client, RejectedError, RequestError, UnavailableError
from bot.client.errors import TOKEN_PAGE
from bot.common.clock import Clock
from bot.common.errors import CommandError, SetupError
from bot.common.tasks import Scope
from bot.config import LiveConfig
from bot.daemon.challenges.arena_player import ArenaPlayer
from bot.lichess.responses import ArenaDetails
from bot.model.records import GameRecord
from bot.policy.arenas import reason_to_avoid_arena
from bot.policy.slots import Slot
from bot.store.schedule import ArenaEntry, ScheduleStore

log = structlog.get_logger()


@dataclass(eq=False)
class Arenas:
    make_player: partial[ArenaPlayer]
    store: ScheduleStore
    config: LiveConfig
    client: Client
    clock: Clock
    scope: Scope
    on_change: Callable[[], None]

    def __post_init__(self) -> None:
        self._remembered = self.store.arenas()
        self._left = {entry.id for entry, stage in self._remembered.items() if stage == "left"}
        self._players: dict[str, ArenaPlayer] = {}
        self._joining: str | None = None

    @property
    def id(self) -> str | None:
        players = sorted(self._all, key=lambda player: player.is_leaving)
        return players[0].entry.id if players else None

    @property
    def may_be_paired(self) -> bool:
        return bool(self._joining) or any(player.may_be_paired for player in self._all)

    def slots(self) -> list[Slot]:
        return [slot for player in self._all for slot in player.slots()]

    def restore(self) -> None:
        for entry, stage in self._remembered.items():
            if stage != "left":
                self._start(self.make_player(entry, is_leaving=stage == "leaving"))

    async def join(self, entry: ArenaEntry) -> ArenaDetails:
        if current := self.id or self._joining:
            raise SetupError(f"the bot is in the arena {current}; `zeitnot join --leave` ends that")
        self._joining = entry.id
        try:
            details = await self.client.challenges.arena(entry.id)
            self._require_playable(entry, details)
            await self._enter(entry, details)
        except RejectedError as error:
            raise SetupError(self._explain(error, entry)) from None
        except RequestError as error:
            raise CommandError(f"the arena could not be joined: {error}") from None
        finally:
            self._joining = None
            self.on_change()
        return details

    def leave(self) -> bool:
        """Leave every arena, and return whether the bot was in one."""
        for player in self._all:
            self.store.save_arena(player.entry, "leaving")
            player.leave()
        return bool(self._players)

    def review(self) -> None:
        for player in self._all:
            player.review()

    def note_game(self, arena_id: str, is_new: bool) -> None:
        """A game of an arena shows that Lichess has been pairing the bot there."""
        if player := self._players.get(arena_id):
            if is_new:
                player.note_pairing()
        elif arena_id != self._joining and (is_new or arena_id not in self._left):
            is_unwanted = arena_id in self._left or any(not p.is_leaving for p in self._all)
            self._start(self.make_player(ArenaEntry(arena_id), is_leaving=is_unwanted))

    def note_end(self, record: GameRecord) -> None:
        """Lichess withdraws a player who has missed a first move."""
        player = self._players.get(record.arena or "")
        if (
            player
            and player.may_be_paired
            and (record.status, record.result) == ("noStart", "loss")
        ):
            player.mark_unknown()

    @property
    def _all(self) -> Collection[ArenaPlayer]:
        return self._players.values()

    def _require_playable(self, entry: ArenaEntry, details: ArenaDetails) -> None:
        if details.is_finished:
            raise SetupError(f"the arena {entry.id} is over")
        if reason := reason_to_avoid_arena(details, self.config):
            raise SetupError(f"the bot would not play in the arena {entry.id}: {reason}")

    async def _enter(self, entry: ArenaEntry, details: ArenaDetails) -> None:
        # This is stored first, so that a crash cannot leave the bot in an arena unawares.
        self.store.save_arena(entry, "entered")
        began_at = self.clock.now()
        try:
            await self.client.challenges.join_arena(entry.id, entry.password, entry.team)
        except UnavailableError:
            self._start(self.make_player(entry, is_leaving=True))
            raise
        except RequestError:
            self.store.save_arena(ArenaEntry(entry.id), "left")
            raise
        player = self.make_player(entry, is_leaving=False)
        player.note_joined(details, age_s=self.clock.now() - began_at)
        self._start(player)

    def _explain(self, error: RejectedError, entry: ArenaEntry) -> str:
        if error.lacks_scope:
            page = self.client.origin + TOKEN_PAGE
            return f"the token lacks the scope tournament:write. Make a new one at {page}"
        if error.is_gone:
            return f"there is no arena {entry.id}"
        return f"the arena refuses the bot ({error.message}). Does it allow bots?"

    def _start(self, player: ArenaPlayer) -> None:
        entry = player.entry
        self._players[entry.id] = player
        self.store.save_arena(entry, "leaving" if player.is_leaving else "entered")
        self.scope.spawn(self._follow(player))

    async def _follow(self, player: ArenaPlayer) -> None:
        arena_id = player.entry.id
        log.info("leaving an arena" if player.is_leaving else "in an arena", arena=arena_id)
        await player.run()
        log.info("left the arena", arena=arena_id)
        del self._players[arena_id]
        self._left.add(arena_id)
        self.store.save_arena(ArenaEntry(arena_id), "left")
        self.on_change()
