"""The SQLite file, and the thread that writes to it."""

import asyncio
import sqlite3
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import structlog

from bot.store.repair import finish_repair, is_damage, repair
from bot.store.schema import open_file, read_without_writing

log = structlog.get_logger()

T = TypeVar("T")
Statement = tuple[str, Sequence[object]]

# A game makes about ten changes besides its moves.
MAX_BACKLOG = 20_000


class Database:
    """Writes go to a thread of their own, so a slow, full or read-only disk never stops play.

    A write that fails stays in a backlog, with all that follow it. Each later write tries the
    backlog again, and so do `flush` and `close`.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db: sqlite3.Connection | None = None
        self._thread = ThreadPoolExecutor(1, "store")
        self._backlog: deque[Sequence[Statement]] = deque(maxlen=MAX_BACKLOG)
        self._is_failing = self._is_damaged = self._is_checked = False
        self._attempt(self._connection)

    @property
    def needs_flush(self) -> bool:
        return self._is_failing or self._is_damaged or not self._is_checked

    def read(self, sql: str, *values: object) -> list[sqlite3.Row]:
        """This blocks, so use it only at the start. Later, use `query`."""
        return self._thread.submit(self._select, sql, values).result()

    async def query(self, sql: str, *values: object) -> list[sqlite3.Row]:
        return await self.in_thread(lambda: self._select(sql, values))

    def write(self, *statements: Statement) -> None:
        """Queue the statements as one transaction."""
        self._thread.submit(self._add, statements)

    def write_unless_behind(self, *statements: Statement) -> None:
        """Write unless there is a backlog, for a frequent write that a later one repeats."""
        self._thread.submit(lambda: None if self._backlog else self._add(statements))

    async def flush(self) -> bool:
        """Repair the file if it is damaged, and return whether all writes so far are in it."""
        return await self.in_thread(self._flush)

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Run `work`, which may block on the disk, after the writes so far."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def close(self) -> None:
        self._is_checked = True  # The check of a large file would hold up the exit.
        self._thread.submit(self._flush)
        self._thread.shutdown()
        self._disconnect()

    def _connection(self) -> sqlite3.Connection:
        if self._db is None:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            finish_repair(self._path)
            self._db = open_file(self._path)
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    def _select(self, sql: str, values: Sequence[object]) -> list[sqlite3.Row]:
        try:
            if self._db is None:
                return read_without_writing(self._path, sql, values)
            return self._db.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            self._is_damaged |= is_damage(error)
            log.warning("the state file cannot be read", error=str(error))
            return []

    def _add(self, statements: Sequence[Statement]) -> None:
        self._backlog.append(statements)
        if not self._is_damaged:
            self._attempt(self._write_backlog)

    def _flush(self) -> bool:
        # A file that was opened on a read-only disk stays read-only until it is opened again.
        if self._is_failing:
            self._disconnect()
        if not self._is_damaged and self._attempt(self._write_backlog) and not self._is_checked:
            self._attempt(self._check)
        if self._is_damaged and self._attempt(self._repair):
            self._attempt(self._write_backlog)
        return not (self._is_failing or self._is_damaged)

    def _check(self) -> None:
        """Find damage that no write would meet, but that `zeitnot games` would."""
        (verdict,) = self._connection().execute("PRAGMA quick_check(1)").fetchone()
        self._is_checked, self._is_damaged = True, verdict != "ok"

    def _repair(self) -> None:
        self._disconnect()
        kept = repair(self._path)
        self._is_checked, self._is_damaged = True, False
        log.warning("the state file was damaged; what could be read is kept", original=str(kept))

    def _write_backlog(self) -> None:
        db = self._connection()
        while self._backlog:
            try:
                self._commit(db, self._backlog[0])
            except (sqlite3.IntegrityError, OverflowError, UnicodeError) as error:
                log.warning("a record cannot be stored", error=str(error))
            self._backlog.popleft()

    @staticmethod
    def _commit(db: sqlite3.Connection, statements: Sequence[Statement]) -> None:
        with db:
            db.execute("BEGIN")
            for sql, values in statements:
                db.execute(sql, values)

    def _attempt(self, work: Callable[[], object]) -> bool:
        try:
            work()
        except (OSError, sqlite3.Error) as error:
            if is_damage(error):
                self._is_damaged = True
                return False
            if not self._is_failing:
                message = "the state file cannot be written; playing on"
                log.warning(message, path=str(self._path), error=str(error))
            self._is_failing = True
            return False
        self._is_failing = False
        return True
