"""Stores the strength that each person has asked for, and who is blocked."""

from bot.model.strength import Strength
from bot.store.database import Database

REMEMBERED_PEOPLE = 10_000


class PeopleStore:
    """It keeps a copy in memory, so that no move waits for the disk."""

    def __init__(self, db: Database) -> None:
        self._db = db
        rows = db.read("SELECT * FROM people ORDER BY rowid")
        self._chosen = {row["id"]: Strength.of_number(row["strength"]) for row in rows}
        self.blocked = {row["id"] for row in db.read("SELECT id FROM blocked")}

    def block(self, user_id: str) -> None:
        self.blocked.add(user_id)
        self._db.write(("REPLACE INTO blocked VALUES (?)", [user_id]))

    def unblock(self, user_id: str) -> None:
        self.blocked.discard(user_id)
        self._db.write(("DELETE FROM blocked WHERE id = ?", [user_id]))

    def chosen_strength(self, user_id: str) -> Strength | None:
        return self._chosen.get(user_id)

    def remember(self, user_id: str, strength: Strength) -> None:
        """If there are too many, the person whose choice is the oldest is forgotten."""
        self._chosen.pop(user_id, None)
        self._chosen[user_id] = strength
        self._db.write(("REPLACE INTO people VALUES (?, ?)", [user_id, strength.number]))
        if len(self._chosen) > REMEMBERED_PEOPLE:
            self.forget(next(iter(self._chosen)))

    def forget(self, user_id: str) -> None:
        self._chosen.pop(user_id, None)
        self._db.write(("DELETE FROM people WHERE id = ?", [user_id]))
