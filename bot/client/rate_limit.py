"""Keeps within Lichess's limit on all requests from one address, and pauses after a 429."""

import math
from bisect import bisect_right

import structlog

from bot.common.clock import Clock
from bot.lichess.limits import REQUESTS_A_MINUTE
from bot.model.reports import Listener, Throttled

log = structlog.get_logger()

# Lichess counts a request when it arrives, which is a little after it was sent.
WINDOW_S = 62.0
# An ordinary request waits until the last minute holds fewer than `MOST_IN_ALL` requests, and fewer
# than `MOST_ORDINARY` ordinary ones. The rest of the limit is kept for running games.
MOST_IN_ALL = REQUESTS_A_MINUTE * 2 // 3
MOST_ORDINARY = REQUESTS_A_MINUTE * 2 // 9
# Moves are spaced to stay below this. The rest is for streams, and for moves that cannot wait.
MOST_WITH_MOVES = REQUESTS_A_MINUTE - 20
# A quick engine is slowed down once requests run this far ahead of `MOST_IN_ALL` a minute.
LARGEST_BURST = REQUESTS_A_MINUTE // 4
# A server that counts in fixed windows lets less than this through in any sliding one.
BEYOND_ANY_LIMIT = 2 * REQUESTS_A_MINUTE
ASSUMED_BUSY = REQUESTS_A_MINUTE * 5 // 9
# Lichess asks for this much silence after a 429.
PAUSE_AFTER_429_S = 60.0
LONGEST_BACK_OFF_S = 6 * 3600.0


class RateLimiter:
    """Counts the last minute's requests to one host. Urgent ones are counted but never wait."""

    def __init__(self, clock: Clock, report: Listener) -> None:
        self._clock = clock
        self._report = report
        self._all_at: list[float] = []
        self._ordinary_at: list[float] = []
        self._paused_until = -math.inf
        self.is_counting = True

    @property
    def has_room(self) -> bool:
        """Whether a request that can wait would go at once."""
        return self._room_at() <= self._clock.now()

    @property
    def is_tight(self) -> bool:
        """Whether the running games should be slow to repeat a request that failed."""
        return max(self._paused_until, self._busy_until) > self._clock.now()

    def spend(self, is_urgent: bool) -> None:
        now = self._clock.now()
        for sent_at in self._windows(is_urgent):
            del sent_at[: bisect_right(sent_at, now - WINDOW_S)]
            sent_at.append(now)

    def assume_busy_minute(self) -> None:
        """Lichess still counts the requests of a run that was cut short a moment ago."""
        now = self._clock.now()
        assumed = [now - WINDOW_S * step / ASSUMED_BUSY for step in range(ASSUMED_BUSY)]
        self._all_at = sorted(self._all_at + assumed)

    def refund(self, is_urgent: bool) -> None:
        """Stop counting a request that never reached the host."""
        for sent_at in self._windows(is_urgent):
            del sent_at[-1:]

    def note_429(self, request: str) -> None:
        if self._clock.now() >= self._paused_until:
            log.warning("rate limited; only running games go on for a minute", request=request)
        self._paused_until = self._clock.now() + PAUSE_AFTER_429_S
        self._report(Throttled(request))

    async def wait_for_room(self, leaving: int = 0) -> None:
        """Wait until there is room for one ordinary request and `leaving` more."""
        while (room_at := self._room_at(leaving)) > self._clock.now():
            await self._clock.sleep_until(room_at)

    async def pace_move(self, longest_s: float, unused_s: float = 0) -> None:
        """Near the limit, delay a move by up to `longest_s` to space the requests out.

        Then, or in a burst, it first waits for `unused_s`, what it has left of its usual time. A
        quick engine would otherwise use the minute's requests up in seconds, and in long games.
        """
        now = self._clock.now()
        give_up_at = now + longest_s
        if unused_s > 0 and (self._busy_until > now or self._is_bursting(now)):
            await self._clock.sleep_until(min(now + unused_s, give_up_at))
        while (due_at := min(self._move_due_at(), give_up_at)) > self._clock.now():
            await self._clock.sleep_until(due_at)

    async def wait_out_429(self) -> None:
        while self._clock.now() < self._paused_until:
            await self._clock.sleep_until(self._paused_until)

    @property
    def _busy_until(self) -> float:
        """Return the time until which the last minute holds `MOST_IN_ALL` requests or more."""
        return _below(MOST_IN_ALL, self._all_at)

    def _room_at(self, leaving: int = 0) -> float:
        ordinary_at = _below(MOST_ORDINARY - leaving, self._ordinary_at)
        return max(self._paused_until, self._busy_until, ordinary_at)

    def _move_due_at(self) -> float:
        """Find the shortest even spacing that keeps every minute within `MOST_WITH_MOVES`."""
        now = self._clock.now()
        # If so many requests have drawn no 429, the limit does not apply, and waiting costs time.
        is_unenforced = self._paused_until <= now < _below(BEYOND_ANY_LIMIT, self._all_at)
        if is_unenforced or self._busy_until <= now:
            return -math.inf
        recent, last_at = self._all_at[-MOST_WITH_MOVES:], self._all_at[-1]
        # After `free` more requests, each further one needs the oldest to have left the window.
        free = MOST_WITH_MOVES - len(recent)
        return last_at + max(
            (sent_at + WINDOW_S - last_at) / nth for nth, sent_at in enumerate(recent, free + 1)
        )

    def _is_bursting(self, now: float) -> bool:
        latest = enumerate(reversed(self._all_at[-MOST_IN_ALL:]), 1)
        return any(
            count - LARGEST_BURST > (now - at) / WINDOW_S * MOST_IN_ALL for count, at in latest
        )

    def _windows(self, is_urgent: bool) -> list[list[float]]:
        if not self.is_counting:
            return []
        return [self._all_at] if is_urgent else [self._all_at, self._ordinary_at]


def _below(most: int, sent_at: list[float]) -> float:
    """Return the moment from which the window holds fewer than `most` of these requests."""
    return sent_at[-most] + WINDOW_S if len(sent_at) >= most else -math.inf


class SourceBackOff:
    """After a 429, an online source is not asked for a while. Other requests go on.

    The answer does not say whether a minute's quota or a day's is used up. So the pause is a minute
    at first, and four times as long after each 429 in a row.
    """

    def __init__(self, source: str, clock: Clock, report: Listener) -> None:
        self._source = source
        self._clock = clock
        self._report = report
        self._next_s = PAUSE_AFTER_429_S
        self._until = -math.inf

    @property
    def is_on(self) -> bool:
        return self._clock.now() < self._until

    def begin(self) -> None:
        self._report(Throttled(self._source))
        if not self.is_on:
            log.warning(
                "an online source is rate limited", source=self._source, rest_s=self._next_s
            )
            self._until = self._clock.now() + self._next_s
            self._next_s = min(4 * self._next_s, LONGEST_BACK_OFF_S)

    def note_answer(self) -> None:
        self._next_s = PAUSE_AFTER_429_S
