"""An account's file, by its parts."""

from pathlib import Path

from bot.store.database import Database
from bot.store.games import GameStore
from bot.store.matches import MatchStore
from bot.store.schema import FILE_NAME

MAX_CRASHED_POSITIONS = 1000


class Store:
    def __init__(self, folder: Path) -> None:
        self._db = Database(folder / FILE_NAME)
        self.games = GameStore(self._db)
        self.matches = MatchStore(self._db)

    def crashed_positions(self) -> frozenset[str]:
        return frozenset(row["epd"] for row in self._db.read("SELECT epd FROM crashed_positions"))

    def add_crashed_position(self, epd: str) -> None:
        latest = "SELECT max(rowid) FROM crashed_positions"
        self._db.write(
            ("REPLACE INTO crashed_positions VALUES (?)", [epd]),
            (
                f"DELETE FROM crashed_positions WHERE rowid <= ({latest}) - ?",
                [MAX_CRASHED_POSITIONS],
            ),
        )

    def close(self) -> None:
        self._db.close()
