"""The tables by version, and the conversion of records to rows. docs/bot.md describes them."""

import os
import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path

from bot.model.records import Assessment, GameRecord, MoveRecord

FILE_NAME = "state.sqlite"

# Each entry takes the schema from the version at its index to the next. Append, never edit.
_MIGRATIONS = (
    """
    CREATE TABLE ongoing_games (
        id TEXT PRIMARY KEY, correspondence INTEGER NOT NULL, deadline REAL
    );
    CREATE TABLE crashed_positions (epd TEXT PRIMARY KEY);
    """,
    """
    CREATE TABLE game_notes (id TEXT PRIMARY KEY, level INTEGER, takebacks INTEGER NOT NULL);
    CREATE TABLE games (
        id TEXT PRIMARY KEY, started_at REAL NOT NULL, ended_at REAL NOT NULL,
        account TEXT NOT NULL, color TEXT NOT NULL, rating INTEGER, rating_change INTEGER,
        opponent TEXT NOT NULL COLLATE NOCASE, opponent_title TEXT NOT NULL,
        opponent_rating INTEGER, variant TEXT NOT NULL, initial_fen TEXT, speed TEXT NOT NULL,
        rated INTEGER NOT NULL, initial_s INTEGER, increment_s INTEGER, days INTEGER, arena TEXT,
        level INTEGER, result TEXT NOT NULL, status TEXT NOT NULL, plies INTEGER NOT NULL
    );
    CREATE INDEX games_by_end ON games (ended_at);
    CREATE TABLE moves (
        game_id TEXT NOT NULL, ply INTEGER NOT NULL, uci TEXT NOT NULL, clock_ms INTEGER,
        source TEXT, think_ms INTEGER, score_cp INTEGER, mate_in INTEGER, depth INTEGER,
        table_result INTEGER, PRIMARY KEY (game_id, ply)
    ) WITHOUT ROWID;
    CREATE TABLE spending (
        budget TEXT NOT NULL, id TEXT NOT NULL, at REAL NOT NULL, points INTEGER NOT NULL,
        PRIMARY KEY (budget, id)
    );
    CREATE TABLE holds (budget TEXT PRIMARY KEY, until REAL NOT NULL);
    CREATE TABLE cool_downs (
        bot TEXT NOT NULL, aspect TEXT NOT NULL, is_firm INTEGER NOT NULL, until REAL NOT NULL,
        PRIMARY KEY (bot, aspect)
    );
    CREATE TABLE open_challenges (id TEXT PRIMARY KEY);
    """,
    # Version 2 also blamed positions that were being searched when the process was only paused.
    """
    DELETE FROM crashed_positions;
    ALTER TABLE cool_downs ADD COLUMN lasts_s REAL NOT NULL DEFAULT 2592000;
    CREATE TABLE incomplete_records (id TEXT PRIMARY KEY, awaits TEXT NOT NULL);
    CREATE TABLE arenas (id TEXT PRIMARY KEY, password TEXT, team TEXT, stage TEXT NOT NULL);
    CREATE TABLE series (
        opponent TEXT PRIMARY KEY, is_bot INTEGER NOT NULL, initial_s INTEGER,
        increment_s INTEGER NOT NULL, days INTEGER, variant TEXT NOT NULL, rated INTEGER NOT NULL,
        color TEXT NOT NULL, fen TEXT, games INTEGER NOT NULL, started INTEGER NOT NULL,
        game_id TEXT, challenge_id TEXT, not_before REAL NOT NULL
    );
    CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL);
    """,
    # A strength is stored as its rating, or else its level. So is `game_notes.level` now.
    """
    ALTER TABLE game_notes ADD COLUMN played INTEGER;
    ALTER TABLE games ADD COLUMN played_rating INTEGER;
    CREATE TABLE people (id TEXT PRIMARY KEY, strength INTEGER NOT NULL);
    """,
    """
    ALTER TABLE game_notes ADD COLUMN engine TEXT;
    ALTER TABLE games ADD COLUMN engine TEXT;
    CREATE TABLE blocked (id TEXT PRIMARY KEY);
    """,
)
FIRST_VERSION_WITH_GAMES = 2
FIRST_VERSION_WITH_ENGINES = 5


def version_of(db: sqlite3.Connection) -> int:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(_MIGRATIONS):
        raise sqlite3.OperationalError(f"version {version} was written by a newer Zeitnot")
    return int(version)


def migrate(db: sqlite3.Connection, target: int = len(_MIGRATIONS)) -> None:
    version = version_of(db)
    for reached, script in enumerate(_MIGRATIONS[version:target], version + 1):
        db.executescript(f"BEGIN; {script} PRAGMA user_version = {reached}; COMMIT;")


def open_file(path: Path) -> sqlite3.Connection:
    """Open the file, and create or upgrade it. A newer one is refused and left as it is."""
    with ExitStack() as on_failure:
        db = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
        on_failure.callback(db.close)
        db.row_factory = sqlite3.Row
        version_of(db)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        migrate(db)
        on_failure.pop_all()
    return db


def read_without_writing(path: Path, sql: str, values: Sequence[object]) -> list[sqlite3.Row]:
    """Read on a disk where `open_file` fails, because WAL mode needs to write its index."""
    if not path.is_file():
        return []
    # An exclusive lock keeps that index in memory. A read-only disk grants none, and there the
    # transactions that a crash left in the WAL are not seen.
    is_writable = os.access(path, os.W_OK)
    uri = f"{path.absolute().as_uri()}?{'mode=rw' if is_writable else 'immutable=1'}"
    with closing(sqlite3.connect(uri, uri=True, timeout=0)) as db:
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA locking_mode = EXCLUSIVE")
        return db.execute(sql, values).fetchall() if version_of(db) else []


GAME_COLUMNS = tuple(field.name for field in fields(GameRecord))


def game_values(game: GameRecord) -> list[object]:
    return [getattr(game, column) for column in GAME_COLUMNS]


def game_from(row: sqlite3.Row) -> GameRecord:
    values = dict(zip(row.keys(), row, strict=True))
    values["rated"] = bool(values["rated"])
    return GameRecord(**values)


def move_values(game_id: str, ply: int, move: MoveRecord) -> tuple[object, ...]:
    seen = move.assessment
    played = (game_id, ply, move.uci, move.clock_ms, move.source, move.think_ms)
    return (*played, seen.score_cp, seen.mate_in, seen.depth, seen.table_result)


def move_from(row: sqlite3.Row) -> MoveRecord:
    seen = Assessment(row["score_cp"], row["mate_in"], row["depth"], row["table_result"])
    return MoveRecord(row["uci"], row["clock_ms"], row["source"], row["think_ms"], seen)
