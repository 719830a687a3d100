"""Reads the records of finished games, from any thread or process, beside a running daemon."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bot.model.records import GameRecord, MoveRecord
from bot.store.schema import (
    FILE_NAME,
    FIRST_VERSION_WITH_ENGINES,
    FIRST_VERSION_WITH_GAMES,
    game_from,
    migrate,
    move_from,
    version_of,
)

Grouping = Literal["speed", "opponent", "variant", "color", "day", "month", "level", "engine"]

_GROUPS: dict[Grouping | None, str] = {
    None: "'all'",
    "speed": "speed",
    "opponent": "opponent",
    "variant": "variant",
    "color": "color",
    "day": "date(ended_at, 'unixepoch', 'localtime')",
    "month": "strftime('%Y-%m', ended_at, 'unixepoch', 'localtime')",
    "level": "coalesce(CAST(level AS TEXT), 'unknown')",
    # Games were recorded without an engine while there was only one.
    "engine": "coalesce(engine, 'Zeitnot')",
}
_ORDERS: dict[Grouping | None, str] = {"day": "1", "month": "1", "level": "level"}


@dataclass(frozen=True)
class Selection:
    """A filter on the games. A field that is None admits any value."""

    id: str | None = None
    opponent: str | None = None
    result: str | None = None
    speed: str | None = None
    variant: str | None = None
    color: str | None = None
    rated: bool | None = None
    against_bots: bool | None = None
    since: float | None = None
    before: float | None = None
    part_of_opponent: str | None = None

    def as_sql(self) -> tuple[str, list[object]]:
        special = {
            "against_bots": "(opponent_title = 'BOT') = ?",
            "since": "ended_at >= ?",
            "before": "ended_at < ?",
            # LIKE would take the underscore of a name for any character.
            "part_of_opponent": "instr(lower(opponent), lower(?))",
        }
        given = {name: value for name, value in vars(self).items() if value is not None}
        conditions = [special.get(name, f"{name} = ?") for name in given]
        return " AND ".join(conditions) or "1", list(given.values())


@dataclass(frozen=True)
class Totals:
    group: str
    games: int  # aborted ones included
    wins: int
    draws: int
    losses: int
    rating_change: int

    @property
    def score(self) -> float | None:
        decided = self.wins + self.draws + self.losses
        return (self.wins + self.draws / 2) / decided if decided else None


class Archive:
    """Its methods raise `sqlite3.Error` for a file that is damaged or newer."""

    def __init__(self, folder: Path) -> None:
        self._db = _open_to_read(folder / FILE_NAME)
        self._db.row_factory = sqlite3.Row

    def games(self, selection: Selection, most: int | None = None) -> Iterator[GameRecord]:
        """Yield the latest `most` games, oldest first."""
        condition, values = selection.as_sql()
        sql = f"SELECT * FROM games WHERE {condition} ORDER BY ended_at"
        if most is not None:
            sql, values = f"SELECT * FROM ({sql} DESC LIMIT ?) ORDER BY ended_at", [*values, most]
        return map(game_from, self._db.execute(sql, values))

    def moves(self, game_id: str) -> list[MoveRecord]:
        rows = self._db.execute("SELECT * FROM moves WHERE game_id = ? ORDER BY ply", [game_id])
        return [move_from(row) for row in rows]

    def totals(self, selection: Selection, by: Grouping | None = None) -> list[Totals]:
        """Levels, local days and months come in order, and other groups by their games."""
        condition, values = selection.as_sql()
        sums = ", ".join(f"sum(result = '{result}')" for result in ("win", "draw", "loss"))
        # Grouping sorts every row, even by a constant.
        grouping = f"GROUP BY 1 ORDER BY {_ORDERS.get(by, 2)}" if by else ""
        is_too_old = by == "engine" and version_of(self._db) < FIRST_VERSION_WITH_ENGINES
        group = "'Zeitnot'" if is_too_old else _GROUPS[by]
        rows = self._db.execute(
            f"SELECT {group}, count(*), {sums}, coalesce(sum(rating_change), 0) FROM games"
            f" WHERE {condition} {grouping}",
            values,
        )
        return [Totals(*row) for row in rows if row[1]]

    def ratings(self, selection: Selection, step_s: float) -> list[tuple[str, float, int]]:
        """Return the perf, time and rating after each step's last rated game, oldest first."""
        condition, values = selection.as_sql()
        rows = self._db.execute(
            "SELECT iif(variant IN ('standard', 'fromPosition'), speed, variant), max(ended_at),"
            " rating + coalesce(rating_change, 0) FROM games"
            f" WHERE rated AND rating IS NOT NULL AND {condition}"
            " GROUP BY 1, CAST(ended_at / ? AS INTEGER) ORDER BY 2",
            [*values, step_s],
        )
        return [(perf, at, rating) for perf, at, rating in rows]

    def revision(self) -> tuple[object, ...]:
        """The value changes when a game is recorded, or a recent one gets its rating change."""
        latest = "SELECT rowid, rating_change FROM games ORDER BY rowid DESC LIMIT 500"
        sql = f"SELECT max(rowid), count(rating_change) FROM ({latest})"
        return tuple(self._db.execute(sql).fetchone())

    def close(self) -> None:
        self._db.close()


def _open_to_read(path: Path) -> sqlite3.Connection:
    if path.exists():
        try:
            db, version = _connect(path, "mode=ro")
        except sqlite3.OperationalError:
            # Even reading needs a scratch file beside it, which a read-only disk denies.
            db, version = _connect(path, "immutable=1")
        if version >= FIRST_VERSION_WITH_GAMES:
            return db
        db.close()
    migrate(empty := sqlite3.connect(":memory:"))
    return empty


def _connect(path: Path, how: str) -> tuple[sqlite3.Connection, int]:
    db = sqlite3.connect(f"{path.resolve().as_uri()}?{how}", uri=True)
    try:
        return db, version_of(db)
    except sqlite3.Error:
        db.close()
        raise
