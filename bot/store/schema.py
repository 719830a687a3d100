"""The tables, by version. docs/bot.md describes them."""

import sqlite3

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
)
FIRST_VERSION_WITH_GAMES = 2


def version_of(db: sqlite3.Connection) -> int:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(_MIGRATIONS):
        raise sqlite3.OperationalError(f"version {version} was written by a newer Zeitnot")
    return int(version)


def migrate(db: sqlite3.Connection) -> None:
    version = version_of(db)
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("PRAGMA synchronous = NORMAL")
    for reached, script in enumerate(_MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN; {script} PRAGMA user_version = {reached}; COMMIT;")
