"""Lichess's limits on how often a route may be called."""

from collections import defaultdict, deque

from bot.clock import Clock
from bot.sandbox.model import RefusalError, User

# Route: calls, in so many seconds.
_LIMITS = {"events": (30, 600.0), "account": (30, 300.0)}


class RateLimits:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._calls: defaultdict[tuple[str, User], deque[float]] = defaultdict(deque)

    def count(self, route: str, user: User) -> None:
        most, window_s = _LIMITS[route]
        calls, now = self._calls[route, user], self._clock.now()
        while calls and calls[0] <= now - window_s:
            calls.popleft()
        if len(calls) >= most:
            raise RefusalError("Too many requests. Try again later.", 429)
        calls.append(now)
