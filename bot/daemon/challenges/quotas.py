"""Counts challenges and games against bots, so that the bot stops within Lichess's limits."""

import math
import secrets
from dataclasses import replace
from typing import Literal, get_args

from bot.common.clock import Clock
from bot.lichess.limits import (
    BOT_GAMES_A_DAY,
    CHALLENGE_POINTS_A_DAY,
    CHALLENGE_POINTS_A_MINUTE,
    DAY_S,
)
from bot.model.challenges import OutgoingChallenge
from bot.model.snapshot import QuotaView
from bot.policy.quotas import Quota, Spending
from bot.store.matchmaking import MatchmakingStore

QuotaName = Literal["bot_games", "challenges"]

# Lichess counts a request when it arrives, and by a clock of its own.
MARGIN_S = 15.0


class Quotas:
    def __init__(self, store: MatchmakingStore, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self._spent = {(spent.quota, spent.id): spent for spent in store.spending()}
        self._holds = store.holds()
        self._recount()
        self.correct_future_dates()

    def correct_future_dates(self) -> None:
        """Move to now whatever was dated while the wall clock was ahead."""
        now = self._clock.wall()
        for spent in [spent for spent in self._spent.values() if spent.at > now + MARGIN_S]:
            del self._spent[spent.quota, spent.id]
            self._spend(replace(spent, at=now))
        for name in get_args(QuotaName):
            if self._holds.get(name, 0) > now + DAY_S + 2 * MARGIN_S:
                self.hold(name, DAY_S - MARGIN_S)

    def count_bot_game(self, game_id: str, started_at: float | None) -> None:
        """A game is counted once, however many sessions it has."""
        now = self._clock.wall()
        self._spend(Spending("bot_games", game_id, min(started_at or now, now), points=1))

    def count_challenge(self, challenge: OutgoingChallenge) -> None:
        """Lichess also counts a challenge that it refuses."""
        now = self._clock.wall()
        self._spend(Spending("challenges", secrets.token_hex(8), now, challenge.points))

    def hold(self, name: QuotaName, seconds: float) -> None:
        """Lichess has said that nothing is left, perhaps after use by another program."""
        self._holds[name] = self._clock.wall() + seconds + MARGIN_S
        self._store.hold(name, self._holds[name])
        self._recount()

    def affordable_at(self, challenge: OutgoingChallenge) -> float:
        return max(
            self.challenges.affordable_at(challenge.points),
            self._challenges_a_minute.affordable_at(challenge.points),
            self.bot_games.affordable_at(1) if challenge.is_bot else 0,
        )

    def view(self, quota: Quota) -> QuotaView:
        now = self._clock.wall()
        return QuotaView(quota.left(now), quota.most, quota.renews_at(now))

    def _spend(self, spent: Spending) -> None:
        since = self._clock.wall() - DAY_S - MARGIN_S
        if spent.at < since or (spent.quota, spent.id) in self._spent:
            return
        self._spent = {key: earlier for key, earlier in self._spent.items() if earlier.at >= since}
        self._spent[spent.quota, spent.id] = spent
        self._store.add_spending(spent, keep_since=since)
        self._recount()

    def _recount(self) -> None:
        self.bot_games = self._quota("bot_games", BOT_GAMES_A_DAY, DAY_S)
        self.challenges = self._quota("challenges", CHALLENGE_POINTS_A_DAY, DAY_S)
        self._challenges_a_minute = self._quota("challenges", CHALLENGE_POINTS_A_MINUTE, 60)

    def _quota(self, name: QuotaName, most: int, window_s: float) -> Quota:
        spending = (spent for spent in self._spent.values() if spent.quota == name)
        moments = sorted(spent.at for spent in spending for _ in range(spent.points))
        return Quota(most, window_s + MARGIN_S, tuple(moments), self._holds.get(name, -math.inf))
