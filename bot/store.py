"""What the bot remembers across restarts: one SQLite file for each account."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import astuple, dataclass
from pathlib import Path

import structlog

log = structlog.get_logger()

# Each entry takes the schema from the version at its index to the next. Append, never edit.
_MIGRATIONS = (
    """
    CREATE TABLE ongoing_games (
        id TEXT PRIMARY KEY, correspondence INTEGER NOT NULL, deadline REAL
    );
    CREATE TABLE crashed_positions (epd TEXT PRIMARY KEY);
    """,
)
MAX_CRASHED_POSITIONS = 1000


@dataclass(frozen=True)
class OngoingGame:
    id: str
    correspondence: bool
    deadline: float | None = None  # wall time by which we must move, if it is our move


class Store:
    """Read once at the start. Writes go to a thread of their own, and a failed one is only logged:
    a slow, full or read-only disk never stops play.
    """

    def __init__(self, path: Path) -> None:
        self._db = _open_or_improvise(path)
        self._writer = ThreadPoolExecutor(1, "store")

    def ongoing_games(self) -> list[OngoingGame]:
        rows = self._read("SELECT id, correspondence, deadline FROM ongoing_games")
        return [
            OngoingGame(row["id"], bool(row["correspondence"]), row["deadline"]) for row in rows
        ]

    def remember(self, game: OngoingGame) -> None:
        self._write("REPLACE INTO ongoing_games VALUES (?, ?, ?)", *astuple(game))

    def forget(self, game_id: str) -> None:
        self._write("DELETE FROM ongoing_games WHERE id = ?", game_id)

    def crashed_positions(self) -> frozenset[str]:
        return frozenset(row["epd"] for row in self._read("SELECT epd FROM crashed_positions"))

    def add_crashed_position(self, epd: str) -> None:
        self._write("REPLACE INTO crashed_positions VALUES (?)", epd)
        self._write(
            "DELETE FROM crashed_positions"
            " WHERE rowid <= (SELECT max(rowid) FROM crashed_positions) - ?",
            MAX_CRASHED_POSITIONS,
        )

    def close(self) -> None:
        self._writer.shutdown()
        self._db.close()

    def _read(self, sql: str) -> list[sqlite3.Row]:
        return self._writer.submit(self._execute, sql, ()).result()

    def _write(self, sql: str, *values: object) -> None:
        self._writer.submit(self._execute, sql, values)

    def _execute(self, sql: str, values: tuple[object, ...]) -> list[sqlite3.Row]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            log.warning("the state file cannot be used", error=str(error))
            return []


def _open_or_improvise(path: Path) -> sqlite3.Connection:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _open_or_replace(path)
    except (OSError, sqlite3.Error) as error:
        log.warning("nothing will be remembered after this run", path=str(path), error=str(error))
        return _open(":memory:")


def _open_or_replace(path: Path) -> sqlite3.Connection:
    try:
        return _open(path)
    except sqlite3.OperationalError:
        raise  # The file may be sound: it is locked, newer, or on a bad disk.
    except sqlite3.DatabaseError:
        kept = path.replace(path.with_suffix(".damaged"))
        log.warning("the state file is damaged; starting a new one", kept_as=str(kept))
        return _open(path)


def _open(path: Path | str) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        db = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
        on_failure.callback(db.close)
        db.row_factory = sqlite3.Row
        _migrate(db)
        on_failure.pop_all()
    return db


def _migrate(db: sqlite3.Connection) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(_MIGRATIONS):
        raise sqlite3.OperationalError(f"version {version} was written by a newer Zeitnot")
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    for reached, script in enumerate(_MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN; {script} PRAGMA user_version = {reached}; COMMIT;")
