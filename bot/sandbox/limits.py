"""Lichess's limits on how often something may be done."""

import math
from collections import defaultdict, deque

from bot.common.clock import Clock
from bot.sandbox.model import RefusalError, User

REQUESTS_A_MINUTE = 180

_DAY_S = 86_400.0
_BOT_GAMES = "bot.vsBot.day"
# Each limit allows so many in so many seconds.
_LIMITS = {
    "events": (30, 600.0),
    "account": (30, 300.0),
    "challenge.minute": (25, 60.0),
    "challenge.day": (200, _DAY_S),
    "cloud": (3000, _DAY_S),
    "join": (30, 600.0),
    _BOT_GAMES: (100, _DAY_S),
}


class RateLimits:
    """Its windows slide, which is the strictest way to read Lichess's."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._spent: defaultdict[tuple[str, str], deque[float]] = defaultdict(deque)
        self._requests_at: deque[float] = deque()
        # The front proxy's limit for one address, which was 180 in 2020. None lifts it.
        self.requests_a_minute: int | None = None
        self.busiest_minute = 0  # in requests

    def admits_request(self) -> bool:
        """A refused request counts too, which is the stricter way to read the limit."""
        now = self._clock.now()
        while self._requests_at and self._requests_at[0] <= now - 60:
            self._requests_at.popleft()
        self._requests_at.append(now)
        self.busiest_minute = max(self.busiest_minute, len(self._requests_at))
        return self.requests_a_minute is None or len(self._requests_at) <= self.requests_a_minute

    def count(self, what: str, user: User, points: int = 1) -> None:
        if self._wait_s(what, user, points):
            raise RefusalError("Too many requests. Try again later.", 429)
        self._spent[what, user.id].extend([self._clock.now()] * points)

    def count_challenge(self, challenger: User, challenged: User) -> None:
        for what in ("challenge.minute", "challenge.day"):
            self.count(what, challenger, points=1 if challenged.is_bot else 5)

    def count_game(self, *players: User) -> None:
        if all(player.is_bot for player in players):
            for player in players:
                self._spent[_BOT_GAMES, player.id].append(self._clock.now())

    def require_bot_game(self, asker: User, opponent: User) -> None:
        """Refuse with 429 if the asker has reached the daily limit, and 400 if the opponent has."""
        for user, status in ((asker, 429), (opponent, 400)):
            if asker.is_bot and opponent.is_bot and (wait_s := self._wait_s(_BOT_GAMES, user, 1)):
                who = "You" if user == asker else user.name
                raise RefusalError(
                    f"{who} played 100 games against other bots today, please wait.",
                    status,
                    ratelimit={"key": _BOT_GAMES, "seconds": math.ceil(wait_s)},
                )

    def use_up_bot_games(self, user: User) -> None:
        self._spent[_BOT_GAMES, user.id] = deque([self._clock.now()] * _LIMITS[_BOT_GAMES][0])

    def _wait_s(self, what: str, user: User, points: int) -> float:
        most, window_s = _LIMITS[what]
        spent, now = self._spent[what, user.id], self._clock.now()
        while spent and spent[0] <= now - window_s:
            spent.popleft()
        excess = len(spent) + points - most
        return spent[excess - 1] + window_s - now if excess > 0 else 0
