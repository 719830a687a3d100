"""A tournament in which each entrant is paired with the same rival."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable

from bot.common.clock import Clock
from bot.sandbox.game import Game
from bot.sandbox.model import Json, RefusalError, Terms, User

ROUND_S = 15.0


class Arena:
    """Each round pairs a bot that has joined and not withdrawn, whether or not it is connected."""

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
        self.active: set[User] = set()
        self.withdrawals: Counter[User] = Counter()
        self._entrants: set[User] = set()
        self._paused_until: dict[User, float] = {}
        self._terms = terms
        self._rival = rival
        self._starts_at, self._ends_at = hours
        self._clock = clock
        self._start_game = start_game
        first_round_in_s = self._starts_at - clock.now() or ROUND_S
        asyncio.get_running_loop().call_later(first_round_in_s, self._pair)

    def describe(self) -> Json:
        now, terms = self._clock.now(), self._terms
        fields: Json = {
            "id": self.id,
            "variant": terms.variant,
            "rated": terms.rated,
            "clock": {"limit": terms.limit_s, "increment": terms.increment_s},
            **({"botsAllowed": True} if self.allows_bots else {}),
        }
        if now < self._starts_at:
            return fields | {"secondsToStart": round(self._starts_at - now)}
        if now < self._ends_at:
            return fields | {"isStarted": True, "secondsToFinish": round(self._ends_at - now)}
        return fields | {"isFinished": True}

    def join(self, user: User, password: object, pair_asap: bool = False) -> None:
        """`pair_asap` makes no difference to a bot."""
        if self._clock.now() >= self._ends_at:
            raise RefusalError("This tournament no longer exists")
        if user.is_bot and not self.allows_bots:
            raise RefusalError("Tournament restrictions")
        if user not in self._entrants and password != self.password:
            raise RefusalError("Wrong entry code")
        if self._clock.now() < self._paused_until.get(user, -math.inf):
            raise RefusalError("Your pause is not over yet")
        self._entrants.add(user)
        self.active.add(user)

    def withdraw(self, user: User) -> None:
        """Before the start this deletes the entry. Afterwards each one lengthens the next pause."""
        self.active.discard(user)
        if self._clock.now() < self._starts_at:
            self._entrants.discard(user)
        elif user in self._entrants:
            pause_s = (self._terms.estimate_s or 0) / 15 * self.withdrawals[user]
            self._paused_until[user] = self._clock.now() + max(10, min(pause_s, 120))
        self.withdrawals[user] += 1

    def _pair(self) -> None:
        if self._clock.now() >= self._ends_at:
            return
        asyncio.get_running_loop().call_later(ROUND_S, self._pair)
        if self.active and all(game.is_over for game in self.games):
            user = min(self.active, key=lambda entrant: entrant.id)
            white, black = (user, self._rival)[:: -1 if len(self.games) % 2 else 1]
            game = self._start_game(white, black, self._terms)
            game.watchers.append(lambda: self._withdraw_the_absent(game))
            self.games.append(game)

    def _withdraw_the_absent(self, game: Game) -> None:
        if game.status == "noStart":
            self.active.discard(game.players[game.board.turn])
