"""The SQLite file, and the thread that writes to it."""

import sqlite3
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path

import structlog

from bot.store.schema import migrate

log = structlog.get_logger()

Statement = tuple[str, Sequence[object]]

MAX_OWED = 1000


class Database:
    """Read once at the start. Writes go to a thread of their own, and a failed one is only logged:
    a slow, full or read-only disk never stops play. A file that cannot be opened reads as empty,
    and each write tries it again.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1, "store")
        self._owed: deque[Sequence[Statement]] = deque(maxlen=MAX_OWED)
        self._is_failing = False
        try:
            self._connection()
        except (OSError, sqlite3.Error) as error:
            self._note_failure(error)

    def read(self, sql: str) -> list[sqlite3.Row]:
        return self._thread.submit(self._select, sql).result()

    def write(self, *statements: Statement) -> None:
        """All of them or none."""
        self._thread.submit(self._commit_or_drop, statements)

    def write_surely(self, *statements: Statement) -> None:
        """If it fails, it is tried again once another write has worked, and at the end."""
        self._thread.submit(self._owed.append, statements)
        self._thread.submit(self._pay_what_is_owed)

    def after_writing(self, work: Callable[[], None]) -> None:
        self._thread.submit(work)

    def close(self) -> None:
        self._thread.submit(self._pay_what_is_owed)
        self._thread.shutdown()
        if self._db:
            self._db.close()

    def _connection(self) -> sqlite3.Connection:
        self._db = self._db or _open_or_replace(self._path)
        return self._db

    def _select(self, sql: str) -> list[sqlite3.Row]:
        try:
            return self._db.execute(sql).fetchall() if self._db else []
        except sqlite3.Error as error:
            log.warning("the state file cannot be read", error=str(error))
            return []

    def _commit_or_drop(self, statements: Sequence[Statement]) -> None:
        if self._commit(statements):
            self._pay_what_is_owed()

    def _pay_what_is_owed(self) -> None:
        while self._owed and self._commit(self._owed[0]):
            self._owed.popleft()

    def _commit(self, statements: Sequence[Statement]) -> bool:
        """False if it is worth another try."""
        try:
            with self._connection() as db:
                db.execute("BEGIN")
                for sql, values in statements:
                    db.execute(sql, values)
        except (sqlite3.IntegrityError, OverflowError, UnicodeError) as error:
            log.warning("a record cannot be stored", error=str(error))
        except (OSError, sqlite3.Error) as error:
            self._note_failure(error)
            return False
        self._is_failing = False
        return True

    def _note_failure(self, error: Exception) -> None:
        if not self._is_failing:
            path = str(self._path)
            log.warning("the state file cannot be written; playing on", path=path, error=str(error))
        self._is_failing = True


def _open_or_replace(path: Path) -> sqlite3.Connection:
    try:
        return _open(path)
    except sqlite3.OperationalError:
        raise  # The file may be sound: it is locked, newer, or on a bad disk.
    except sqlite3.DatabaseError:
        later_names = (path.with_suffix(f".damaged-{number}") for number in count(2))
        names = chain([path.with_suffix(".damaged")], later_names)
        kept = path.replace(next(name for name in names if not name.exists()))
        log.warning("the state file is damaged; starting a new one", kept_as=str(kept))
        return _open(path)


def _open(path: Path) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        db = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
        on_failure.callback(db.close)
        db.row_factory = sqlite3.Row
        migrate(db)
        on_failure.pop_all()
    return db
