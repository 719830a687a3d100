"""An account's state file, with one object for each group of tables."""

from collections.abc import Sequence
from pathlib import Path

from bot.store.database import Database, Statement
from bot.store.games import GameStore
from bot.store.matchmaking import MatchmakingStore
from bot.store.people import PeopleStore
from bot.store.schedule import ScheduleStore
from bot.store.schema import FILE_NAME

MAX_CRASHED_POSITIONS = 1000


class Store:
    def __init__(self, folder: Path) -> None:
        self.db = Database(folder / FILE_NAME)
        self.games = GameStore(self.db)
        self.matchmaking = MatchmakingStore(self.db)
        self.people = PeopleStore(self.db)
        self.schedule = ScheduleStore(self.db)

    def crashed_positions(self, kernel: str, last_runs: Sequence[str]) -> frozenset[str]:
        """Add the last run's positions, and return all. A changed kernel starts with none."""
        statements: list[Statement] = [("REPLACE INTO facts VALUES ('kernel', ?)", [kernel])]
        if self.db.read("SELECT 1 FROM facts WHERE name = 'kernel' AND value != ?", kernel):
            self.db.write(*statements, ("DELETE FROM crashed_positions", []))
            return frozenset()
        statements += [("REPLACE INTO crashed_positions VALUES (?)", [epd]) for epd in last_runs]
        latest = "SELECT max(rowid) FROM crashed_positions"
        pruning = f"DELETE FROM crashed_positions WHERE rowid <= ({latest}) - ?"
        stored = [row["epd"] for row in self.db.read("SELECT epd FROM crashed_positions")]
        self.db.write(*statements, (pruning, [MAX_CRASHED_POSITIONS]))
        return frozenset([*stored, *last_runs])

    def close(self) -> None:
        self.db.close()
