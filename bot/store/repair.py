"""Replaces a damaged state file with a new one that holds every row which can still be read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, count
from pathlib import Path

from bot.store.schema import migrate, version_of

Row = tuple[object, ...]

# No page holds as many rows. A longer run of failures is skipped in growing steps.
_SINGLE_STEPS = 1000
_LAST_ROWID = 2**40


def is_damage(error: Exception) -> bool:
    name = getattr(error, "sqlite_errorname", "")
    return name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def repair(path: Path) -> Path:
    """Return where the damaged file is kept. If this raises, nothing has changed."""
    repaired = _repaired(path)
    repaired.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(path)) as old, closing(sqlite3.connect(repaired)) as new:
            _copy(old, new)
    except (OSError, sqlite3.Error):
        repaired.unlink(missing_ok=True)
        raise
    later_names = (path.with_suffix(f".damaged-{number}") for number in count(2))
    names = chain([path.with_suffix(".damaged")], later_names)
    kept = next(name for name in names if not name.exists())
    for suffix in ("-wal", "-shm", ""):
        with suppress(FileNotFoundError):
            Path(f"{path}{suffix}").replace(f"{kept}{suffix}")
    finish_repair(path)
    return kept


def finish_repair(path: Path) -> None:
    """A kill can fall between moving the damaged file away and moving the new one in."""
    if not path.exists() and _repaired(path).exists():
        _repaired(path).replace(path)


def _repaired(path: Path) -> Path:
    return path.with_suffix(".repaired")


def _copy(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """The new file gets the old one's version, and is upgraded when it is opened."""
    if _select(old, "PRAGMA user_version") is None:
        return
    migrate(new, version_of(old))
    tables = [
        name for (name,) in new.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
    ]
    with new:
        for table in sorted(tables, key=lambda name: name == "moves"):
            width = len(new.execute(f"PRAGMA table_info({table})").fetchall())
            rows = _moves(old, new) if table == "moves" else _rows(old, table)
            insert = f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * width)})"
            new.executemany(insert, rows)


def _rows(old: sqlite3.Connection, table: str) -> Iterator[Row]:
    sql = f"SELECT rowid, * FROM {table} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    rowid, failures = 1, 0
    while rowid < _LAST_ROWID and (found := _select(old, sql, rowid)) != []:
        if found and isinstance(read := found[0][0], int) and read >= rowid:
            yield found[0][1:]
            rowid, failures = read + 1, 0
        else:
            failures += 1
            rowid += 1 if failures < _SINGLE_STEPS else rowid // 100 + 1


def _moves(old: sqlite3.Connection, new: sqlite3.Connection) -> Iterator[Row]:
    """A game keeps all of its moves or none."""
    games = new.execute("SELECT id FROM games UNION SELECT id FROM ongoing_games").fetchall()
    for (game_id,) in games:
        yield from _select(old, "SELECT * FROM moves WHERE game_id = ?", game_id) or ()


def _select(old: sqlite3.Connection, sql: str, *values: object) -> list[Row] | None:
    """Return None where the file is damaged."""
    try:
        return old.execute(sql, values).fetchall()
    except sqlite3.Error as error:
        # Python's own errors, such as for text that is not UTF-8, have no name in SQLite.
        if is_damage(error) or not hasattr(error, "sqlite_errorname"):
            return None
        raise
