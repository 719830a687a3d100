"""Counts what Lichess caps, so that the bot stops before it is told to."""

import math
import secrets
from dataclasses import replace
from typing import Literal, get_args

from bot.clock import Clock
from bot.invitations import Invitation
from bot.lichess import BOT_GAMES_A_DAY, CHALLENGE_POINTS_A_DAY, CHALLENGE_POINTS_A_MINUTE, DAY_S
from bot.policy.budgets import Budget, Spending
from bot.snapshot import BudgetView
from bot.store.matches import MatchStore

Cap = Literal["bot_games", "challenges"]

# Lichess counts a request when it arrives, and by a clock of its own.
MARGIN_S = 15.0


class Ledger:
    def __init__(self, store: MatchStore, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._spent = {(spent.budget, spent.id): spent for spent in store.spending()}
        self._holds = store.holds()
        self._tally()
        self.follow_the_clock()

    def follow_the_clock(self) -> None:
        """What was dated while the wall clock was ahead counts from now."""
        now = self._clock.wall()
        for spent in [spent for spent in self._spent.values() if spent.at > now + MARGIN_S]:
            del self._spent[spent.budget, spent.id]
            self._spend(replace(spent, at=now))
        for cap in get_args(Cap):
            if self._holds.get(cap, 0) > now + DAY_S + 2 * MARGIN_S:
                self.hold(cap, DAY_S - MARGIN_S)

    def count_bot_game(self, game_id: str, started_at: float | None) -> None:
        """A game is counted once, however often it is visited."""
        now = self._clock.wall()
        self._spend(Spending("bot_games", game_id, min(started_at or now, now), points=1))

    def count_challenge(self, invitation: Invitation) -> None:
        """Lichess counts one that it refuses too."""
        now = self._clock.wall()
        self._spend(Spending("challenges", secrets.token_hex(8), now, invitation.points))

    def hold(self, cap: Cap, seconds: float) -> None:
        """Lichess says that nothing is left. Our count lacks what was done without this daemon."""
        self._holds[cap] = self._clock.wall() + seconds + MARGIN_S
        self._store.hold(cap, self._holds[cap])
        self._tally()

    def affordable_at(self, invitation: Invitation) -> float:
        return max(
            self.challenges.affordable_at(invitation.points),
            self._challenges_a_minute.affordable_at(invitation.points),
            self.bot_games.affordable_at(1) if invitation.is_bot else 0,
        )

    def view(self, budget: Budget) -> BudgetView:
        now = self._clock.wall()
        return BudgetView(budget.left(now), budget.most, budget.renews_at(now))

    def _spend(self, spent: Spending) -> None:
        since = self._clock.wall() - DAY_S - MARGIN_S
        if spent.at < since or (spent.budget, spent.id) in self._spent:
            return
        self._spent = {key: earlier for key, earlier in self._spent.items() if earlier.at >= since}
        self._spent[spent.budget, spent.id] = spent
        self._store.add_spending(spent, keep_since=since)
        self._tally()

    def _tally(self) -> None:
        self.bot_games = self._budget("bot_games", BOT_GAMES_A_DAY, DAY_S)
        self.challenges = self._budget("challenges", CHALLENGE_POINTS_A_DAY, DAY_S)
        self._challenges_a_minute = self._budget("challenges", CHALLENGE_POINTS_A_MINUTE, 60)

    def _budget(self, cap: Cap, most: int, window_s: float) -> Budget:
        spending = (spent for spent in self._spent.values() if spent.budget == cap)
        moments = sorted(spent.at for spent in spending for _ in range(spent.points))
        return Budget(most, window_s + MARGIN_S, tuple(moments), self._holds.get(cap, -math.inf))
