"""A tournament in which each entrant is paired with the same rival."""

import asyncio
from collections.abc import Callable

from bot.clock import Clock
from bot.sandbox.game import Game
from bot.sandbox.model import Json, RefusalError, Terms, User

PAIRING_S = 5.0
# A bot has no page open, so it is paired only for this long after asking to be.
WAITING_S = 60.0


class Arena:
    def __init__(
        self,
        terms: Terms,
        rival: User,
        hours: tuple[float, float],
        clock: Clock,
        start_game: Callable[[User, User, Terms], Game],
    ) -> None:
        self.id = terms.arena
        self.allows_bots = True
        self.password: str | None = None
        self.games: list[Game] = []
        self._terms = terms
        self._rival = rival
        self._starts_at, self._ends_at = hours
        self._clock = clock
        self._start_game = start_game
        self._waiting_until: dict[User, float] = {}

    def describe(self) -> Json:
        now = self._clock.now()
        if now < self._starts_at:
            return {"id": self.id, "secondsToStart": round(self._starts_at - now)}
        if now < self._ends_at:
            return {"id": self.id, "secondsToFinish": round(self._ends_at - now)}
        return {"id": self.id, "isFinished": True}

    def join(self, user: User, password: object, pair_asap: bool) -> None:
        if self._clock.now() >= self._ends_at or (user.is_bot and not self.allows_bots):
            raise RefusalError("Could not join the tournament")
        if password != self.password:
            raise RefusalError("Wrong entry code")
        if pair_asap and self._clock.now() >= self._starts_at:
            self._waiting_until[user] = self._clock.now() + WAITING_S
            asyncio.get_running_loop().call_later(PAIRING_S, self._pair, user)

    def withdraw(self, user: User) -> None:
        self._waiting_until.pop(user, None)

    def _pair(self, user: User) -> None:
        if self._clock.now() >= min(self._waiting_until.get(user, 0), self._ends_at):
            return
        if any(not game.is_over for game in self.games):
            asyncio.get_running_loop().call_later(PAIRING_S, self._pair, user)
            return
        del self._waiting_until[user]
        white, black = (user, self._rival)[:: -1 if len(self.games) % 2 else 1]
        self.games.append(self._start_game(white, black, self._terms))
