"""The bot's part in one arena.

Lichess pairs a bot from when it joins until it withdraws, whether or not it is running. So the bot
is withdrawn whenever it could not take a game, and a withdrawal is repeated until it is confirmed.
"""

import asyncio
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Literal, NoReturn

import structlog

from bot.client import Client, RejectedError, RequestError, UnavailableError
from bot.common.clock import Clock
from bot.common.tasks import Scope, give_up_after, until_set, wait_at_most
from bot.config import LiveConfig
from bot.daemon.active_games import ActiveGames
from bot.daemon.challenges.admission import Admission
from bot.daemon.reconciler import Reconciler
from bot.lichess.events import TimeControl
from bot.lichess.responses import ArenaDetails
from bot.policy.arenas import reason_to_avoid_arena
from bot.policy.slots import Slot, move_rate
from bot.policy.timeouts import back_off_s
from bot.store.schedule import ArenaEntry

# The slot is held from this long before the start, which leaves time to withdraw if none is free.
LEAD_S = 20.0
DETAILS_PERIOD_S, DETAILS_RETRY_S, LONGEST_SLEEP_S = 60.0, 10.0, 1800.0
# Lichess allows 30 joins in ten minutes.
JOIN_INTERVAL_S = 21.0
# After a withdrawal Lichess may refuse a join for up to 120 s. A longer refusal is for good.
MOST_REFUSALS = 8
# A round of pairings that was under way may still give us a game this long after a withdrawal.
LAST_PAIRING_S = 2.0
LONGEST_CATCH_UP_S = 10.0


@dataclass(eq=False)
class ArenaPlayer:
    admission: Admission
    games: ActiveGames
    reconciler: Reconciler
    config: LiveConfig
    client: Client
    clock: Clock
    on_change: Callable[[], None]
    entry: ArenaEntry
    is_leaving: bool

    def __post_init__(self) -> None:
        self._log = structlog.get_logger(arena=self.entry.id)
        self._state: Literal["joined", "withdrawn", "unknown"] = "unknown"
        self._details: ArenaDetails | None = None
        self._starts_at, self._ends_at = -math.inf, math.inf
        self._next_join_at = -math.inf
        self._refusals = 0
        self._wanted_pairing = False
        self._needs_review = asyncio.Event()
        self._is_over = asyncio.Event()

    @property
    def may_be_paired(self) -> bool:
        return self._state != "withdrawn"

    def slots(self) -> list[Slot]:
        """Between its games the arena keeps a slot, since the next can begin at any moment."""
        is_waiting = self._is_under_way and not self.games.is_playing_in(self.entry.id)
        needs_slot = is_waiting and (self.may_be_paired or self._is_willing)
        clock = self._details.clock if self._details else TimeControl()
        rate = move_rate(clock.limit_s, clock.increment_s)
        return [Slot("", is_bot=False, move_rate=rate)] if needs_slot else []

    def note_joined(self, details: ArenaDetails, age_s: float) -> None:
        """The details are `age_s` old, since the join may have waited for the rate limit."""
        self._state, self._next_join_at = "joined", self.clock.now() + JOIN_INTERVAL_S
        self._learn(details, age_s)

    def note_pairing(self) -> None:
        if self._state == "withdrawn":
            self.mark_unknown()

    def mark_unknown(self) -> None:
        """Call this when Lichess may have joined or withdrawn the bot without our asking."""
        self._state = "unknown"
        self._needs_review.set()

    def review(self) -> None:
        """Call this when the slots, the mode or the time may have changed."""
        if self.clock.now() > self._ends_at:
            self._is_over.set()
        if self._wanted_pairing != self._wants_pairing:
            self._needs_review.set()

    def leave(self) -> None:
        self.is_leaving = True
        self._needs_review.set()

    async def run(self) -> None:
        """Return once the arena is over, or the bot has left it."""
        scope = Scope()
        scope.spawn(self._keep_informed())
        await scope.run(until_set(self._is_over, self._join_and_withdraw()))

    @property
    def _is_under_way(self) -> bool:
        return self.clock.now() >= self._starts_at - LEAD_S

    @property
    def _is_willing(self) -> bool:
        return self.admission.mode == "playing" and not self.is_leaving

    @property
    def _wants_pairing(self) -> bool:
        slots = self.config.current.challenge.concurrency
        has_slot = not self._is_under_way or self.admission.slots().taken <= slots
        return self._is_willing and has_slot

    async def _join_and_withdraw(self) -> None:
        while self.may_be_paired or not self.is_leaving:
            self._needs_review.clear()
            self._wanted_pairing = self._wants_pairing
            if not self._wanted_pairing and self.may_be_paired:
                await self._withdraw()
            elif not self._wanted_pairing or self._state == "joined":
                await self._needs_review.wait()
            elif self._may_join:
                await self._join()
            else:
                await wait_at_most(1, self._needs_review)

    @property
    def _may_join(self) -> bool:
        """A join that had to wait for the rate limit would hold up a withdrawal."""
        has_room = self.client.rate_limit.has_room
        return has_room and self._details is not None and self.clock.now() >= self._next_join_at

    async def _join(self) -> None:
        before, self._state = self._state, "unknown"
        self._next_join_at = self.clock.now() + JOIN_INTERVAL_S
        try:
            await self.client.challenges.join_arena(
                self.entry.id, self.entry.password, self.entry.team
            )
        except RequestError as error:
            self._log.warning("joining the arena failed", error=str(error))
            self._state = "unknown" if isinstance(error, UnavailableError) else before
            self._refusals += isinstance(error, RejectedError)
            if self._refusals >= MOST_REFUSALS:
                self._give_up(str(error))
        else:
            self._log.info("waiting to be paired in the arena")
            self._state, self._refusals = "joined", 0

    async def _withdraw(self) -> None:
        self._state = "unknown"
        for failures in count(1):
            try:
                with suppress(RejectedError):  # There is no such arena, or we were never in it.
                    await self.client.challenges.withdraw(self.entry.id)
                break
            except RequestError as error:
                self._log.warning(
                    "withdrawing from the arena failed; trying again", error=str(error)
                )
            await asyncio.sleep(back_off_s(failures, 0.5, 5, jitter=0))
            if self._wants_pairing:
                return
        self._log.info("withdrawn from the arena")
        if self._is_under_way:
            await asyncio.sleep(LAST_PAIRING_S)
            await give_up_after(LONGEST_CATCH_UP_S, self.reconciler.catch_up())
        self._state = "withdrawn"
        self.on_change()

    async def _keep_informed(self) -> NoReturn:
        while True:
            if self._details:
                now = self.clock.now()
                to_start_s = min(self._starts_at - LEAD_S - now, LONGEST_SLEEP_S)
                await asyncio.sleep(to_start_s if to_start_s > 0 else DETAILS_PERIOD_S)
                self.on_change()
            try:
                self._learn(await self.client.challenges.arena(self.entry.id))
            except RejectedError:
                self._learn(ArenaDetails.model_validate({"isFinished": True}))
            except RequestError as error:
                self._log.warning("the arena could not be looked up", error=str(error))
                await asyncio.sleep(DETAILS_RETRY_S)

    def _learn(self, details: ArenaDetails, age_s: float = 0) -> None:
        now = self.clock.now() - age_s
        self._details, self._starts_at = details, now + details.seconds_to_start
        if details.seconds_to_finish is not None:
            self._ends_at = now + details.seconds_to_finish + LAST_PAIRING_S
        if details.is_finished:
            self._is_over.set()
        elif not self.is_leaving and (reason := reason_to_avoid_arena(details, self.config)):
            self._give_up(reason)
        self._needs_review.set()

    def _give_up(self, cause: str) -> None:
        self._log.warning("leaving the arena", cause=cause)
        self.leave()
