"""Takes part in one arena. Lichess pairs a bot only for a minute after it asks to be paired."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import structlog

from bot.answers import ArenaHours
from bot.client import RejectedError, RequestError
from bot.client.errors import TOKEN_PAGE
from bot.daemon.desk import Desk
from bot.errors import CommandError, SetupError
from bot.policy.seating import Seat
from bot.tasks import wait_at_most

log = structlog.get_logger()

ASK_AGAIN_S = 45.0
LONGEST_SLEEP_S = 1800.0
LONGEST_WITHDRAWAL_S = 5.0


@dataclass(frozen=True)
class ArenaEntry:
    id: str
    password: str | None = field(default=None, repr=False)
    team: str | None = None


class Arena:
    def __init__(self, desk: Desk, is_playing_in: Callable[[str], bool]) -> None:
        self._desk = desk
        self._challenges = desk.context.client.challenges
        self._is_playing_in = is_playing_in
        self._entry: ArenaEntry | None = None
        self._is_under_way = self._is_leaving = self._wanted_pairing = False
        self._has_news = asyncio.Event()

    @property
    def id(self) -> str | None:
        return self._entry.id if self._entry else None

    def seats(self) -> list[Seat]:
        """Between its games the arena keeps a slot, since the next can begin at any moment."""
        is_waiting = self._is_under_way and self._desk.mode == "playing" and not self._is_playing
        return [Seat("", is_bot=False)] if is_waiting else []

    async def join(self, entry: ArenaEntry) -> ArenaHours:
        try:
            self._require_none()
            hours = await self._challenges.arena_hours(entry.id)
            if hours.is_finished:
                raise SetupError(f"the arena {entry.id} is over")
            await self._challenges.join_arena(entry.id, entry.password, entry.team)
        except RejectedError as error:
            raise SetupError(self._explain(error, entry)) from None
        except RequestError as error:
            raise CommandError(f"the arena could not be joined: {error}") from None
        self._require_none()
        self._entry, self._is_leaving = entry, False
        self._desk.scope.spawn(self._take_part(entry, hours))
        return hours

    def leave(self) -> None:
        self._is_leaving = True
        self._has_news.set()

    def review(self) -> None:
        """Call when a game or the mode may have changed."""
        if self._entry and self._wanted_pairing != self._wants_pairing:
            self._wanted_pairing = self._wants_pairing
            self._has_news.set()

    @property
    def _is_playing(self) -> bool:
        return self._entry is not None and self._is_playing_in(self._entry.id)

    @property
    def _wants_pairing(self) -> bool:
        slots = self._desk.context.config.challenge.concurrency
        return bool(self.seats()) and self._desk.seating().slots_taken <= slots

    def _require_none(self) -> None:
        if self._entry:
            raise SetupError(f"the bot is in the arena {self.id}; `zeitnot join --leave` ends that")

    def _explain(self, error: RejectedError, entry: ArenaEntry) -> str:
        if error.lacks_scope:
            page = self._desk.context.client.origin + TOKEN_PAGE
            return f"the token lacks the scope tournament:write. Make a new one at {page}"
        if error.is_gone:
            return f"there is no arena {entry.id}"
        return f"the arena refuses the bot ({error.message}). Does it allow bots?"

    async def _take_part(self, entry: ArenaEntry, hours: ArenaHours) -> None:
        log.info("joined an arena", arena=entry.id)
        while not (hours.is_finished or self._is_leaving):
            self._is_under_way = not hours.seconds_to_start
            self._wanted_pairing = self._wants_pairing
            self._has_news.clear()
            await self._state_our_wish(entry)
            wait_s = min(hours.seconds_to_start, LONGEST_SLEEP_S) or ASK_AGAIN_S
            await wait_at_most(wait_s, self._has_news)
            hours = hours if self._is_leaving else await self._hours(entry, hours)
        if not hours.is_finished:
            await self._withdraw(entry)
        log.info("left the arena", arena=entry.id)
        self._entry, self._is_under_way = None, False
        self._desk.on_change()

    async def _hours(self, entry: ArenaEntry, known: ArenaHours) -> ArenaHours:
        try:
            return await self._challenges.arena_hours(entry.id)
        except RejectedError:
            return known.model_copy(update={"is_finished": True})
        except RequestError:
            return known.model_copy(update={"seconds_to_start": min(known.seconds_to_start, 10)})

    async def _state_our_wish(self, entry: ArenaEntry) -> None:
        if self._wants_pairing:
            try:
                await self._challenges.join_arena(entry.id, entry.password, entry.team)
            except RequestError as error:
                log.warning("asking to be paired failed", arena=entry.id, error=str(error))
        elif self._is_under_way and self._desk.mode == "paused":
            await self._withdraw(entry)

    async def _withdraw(self, entry: ArenaEntry) -> None:
        """If this fails, Lichess stops pairing the bot within a minute all the same."""
        with suppress(RequestError, TimeoutError):
            async with asyncio.timeout(LONGEST_WITHDRAWAL_S):
                await self._challenges.leave_arena(entry.id)
