"""Stores what matchmaking needs after a restart: quotas, cool-downs and open challenges."""

from dataclasses import astuple

from bot.policy.cool_downs import CoolDown
from bot.policy.quotas import Spending
from bot.store.database import Database


class MatchmakingStore:
    """Each addition also drops what has expired, so that the tables stay small."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def spending(self) -> list[Spending]:
        return [Spending(*row) for row in self._db.read("SELECT * FROM spending")]

    def add_spending(self, spent: Spending, keep_since: float) -> None:
        self._db.write(
            ("REPLACE INTO spending VALUES (?, ?, ?, ?)", astuple(spent)),
            ("DELETE FROM spending WHERE at < ?", [keep_since]),
        )

    def holds(self) -> dict[str, float]:
        return {row["budget"]: row["until"] for row in self._db.read("SELECT * FROM holds")}

    def hold(self, quota: str, until: float) -> None:
        self._db.write(("REPLACE INTO holds VALUES (?, ?)", [quota, until]))

    def cool_downs(self) -> list[CoolDown]:
        rows = self._db.read("SELECT * FROM cool_downs")
        return [CoolDown(bot, aspect, bool(is_firm), *rest) for bot, aspect, is_firm, *rest in rows]

    def add_cool_down(self, cool_down: CoolDown, now: float) -> None:
        self._db.write(
            ("REPLACE INTO cool_downs VALUES (?, ?, ?, ?, ?)", astuple(cool_down)),
            ("DELETE FROM cool_downs WHERE until < ?", [now]),
        )

    def open_challenges(self) -> list[str]:
        return [row["id"] for row in self._db.read("SELECT id FROM open_challenges")]

    def open_challenge(self, challenge_id: str) -> None:
        self._db.write(("REPLACE INTO open_challenges VALUES (?)", [challenge_id]))

    def close_challenge(self, challenge_id: str) -> None:
        self._db.write(("DELETE FROM open_challenges WHERE id = ?", [challenge_id]))
