"""Lichess's daily and per-minute limits, as arithmetic. Times are wall times."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import reduce

from bot.policy.token_bucket import TokenBucket


@dataclass(frozen=True)
class Spending:
    quota: str
    id: str
    at: float
    points: int


@dataclass(frozen=True)
class Quota:
    """A quota allows at most `most` points in any window of `window_s`.

    Lichess may well count in fixed windows. Keeping to sliding ones is safe wherever those begin.
    """

    most: int
    window_s: float
    spent_at: tuple[float, ...] = ()  # for each point, oldest first
    held_until: float = -math.inf  # Lichess itself has said that nothing is left.

    def left(self, now: float) -> int:
        return 0 if now < self.held_until else max(0, self.most - len(self._recent(now)))

    def renews_at(self, now: float) -> float | None:
        """Return when the next point comes back, or None if none is spent."""
        if now < self.held_until:
            return self.held_until
        recent = self._recent(now)
        return recent[max(0, len(recent) - self.most)] + self.window_s if recent else None

    def affordable_at(self, points: int) -> float:
        excess = len(self.spent_at) + points - self.most
        if points > self.most:
            return math.inf
        return max(self.held_until, self.spent_at[excess - 1] + self.window_s if excess > 0 else 0)

    def paced_at(self, share: int, burst: int) -> float:
        """Return when the next point is due, to spread `share` of them evenly over each window.

        After a quiet time, `burst` points may be spent early.
        """
        bucket = reduce(
            TokenBucket.used_at, self.spent_at, TokenBucket(burst + 1, self.window_s / share)
        )
        return max(bucket.available_at, self.affordable_at(self.most - share + 1))

    def _recent(self, now: float) -> tuple[float, ...]:
        return self.spent_at[bisect_right(self.spent_at, now - self.window_s) :]
