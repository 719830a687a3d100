"""Stores the games that go on, and the records of finished ones."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from bot.model.records import GameRecord, MoveRecord
from bot.model.strength import Strength
from bot.store.database import Database, Statement
from bot.store.schema import GAME_COLUMNS, game_from, game_values, move_from, move_values

_ONGOING = "SELECT id FROM ongoing_games"

# This is what a record still lacks. The PGN comes last, since it states the rating change.
Awaited = Literal["rating_change", "pgn"]


@dataclass(frozen=True)
class OngoingGame:
    id: str
    correspondence: bool
    deadline: float | None = None  # wall time by which we must move, if it is our move


@dataclass(frozen=True)
class Notes:
    """What the server cannot tell us again about a game."""

    chosen: Strength | None = None  # as the opponent asked
    takebacks: int = 0
    moves: tuple[MoveRecord, ...] = ()
    played: Strength | None = None  # at which our last move was made
    engine: str | None = None  # that was playing then


class GameStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ongoing(self) -> list[OngoingGame]:
        rows = self._db.read("SELECT id, correspondence, deadline FROM ongoing_games")
        return [OngoingGame(r["id"], bool(r["correspondence"]), r["deadline"]) for r in rows]

    async def ongoing_ids(self) -> list[str]:
        return [row["id"] for row in await self._db.query(_ONGOING)]

    def remember(self, game: OngoingGame) -> None:
        self._db.write(("REPLACE INTO ongoing_games VALUES (?, ?, ?)", astuple(game)))

    def forget(self, game_id: str) -> None:
        """Remove a game that leaves no record."""
        unrecorded = "game_id = ?1 AND NOT EXISTS (SELECT 1 FROM games WHERE id = ?1)"
        self._db.write(*_forgetting(game_id), (f"DELETE FROM moves WHERE {unrecorded}", [game_id]))

    def notes(self) -> dict[str, Notes]:
        moves: defaultdict[str, list[MoveRecord]] = defaultdict(list)
        for row in self._db.read(
            f"SELECT * FROM moves WHERE game_id IN ({_ONGOING}) ORDER BY 1, 2"
        ):
            # A failed write leaves a gap in the plies, so the moves after it are ignored.
            if row["ply"] == len(moves[row["game_id"]]):
                moves[row["game_id"]].append(move_from(row))
        rows = self._db.read(f"SELECT * FROM game_notes WHERE id IN ({_ONGOING})")
        return {row["id"]: _notes_from(row, moves[row["id"]]) for row in rows}

    def save_notes(self, game_id: str, notes: Notes, from_ply: int) -> None:
        chosen, played = (each and each.number for each in (notes.chosen, notes.played))
        values = [game_id, chosen, notes.takebacks, played, notes.engine]
        self._db.write_unless_behind(
            ("REPLACE INTO game_notes VALUES (?, ?, ?, ?, ?)", values),
            *_replacing_moves(game_id, notes.moves, from_ply),
        )

    def record(
        self, game: GameRecord, moves: Sequence[MoveRecord], awaits: Awaited | None = None
    ) -> None:
        """This is one transaction, so after a crash the game is either recorded or ongoing."""
        columns, marks = ", ".join(GAME_COLUMNS), ", ".join("?" * len(GAME_COLUMNS))
        self._db.write(
            (f"REPLACE INTO games ({columns}) VALUES ({marks})", game_values(game)),
            *_replacing_moves(game.id, moves, from_ply=0),
            *_forgetting(game.id),
            _awaiting(game.id, awaits),
        )

    def add_rating_change(self, game_id: str, change: int | None) -> None:
        self._db.write(
            ("UPDATE games SET rating_change = ? WHERE id = ?", [change, game_id]),
            _awaiting(game_id, "pgn"),
        )

    def complete(self, game_id: str) -> None:
        self._db.write(_awaiting(game_id, None))

    def latest(self, most: int) -> list[GameRecord]:
        """Return the latest `most` games, oldest first."""
        rows = self._db.read("SELECT * FROM games ORDER BY ended_at DESC LIMIT ?", most)
        return [game_from(row) for row in reversed(rows)]

    async def incomplete(self) -> dict[str, Awaited]:
        rows = await self._db.query("SELECT * FROM incomplete_records ORDER BY rowid")
        return {row["id"]: row["awaits"] for row in rows}

    async def find(self, game_id: str) -> GameRecord | None:
        rows = await self._db.query("SELECT * FROM games WHERE id = ?", game_id)
        return game_from(rows[0]) if rows else None

    async def moves(self, game_id: str) -> list[MoveRecord]:
        rows = await self._db.query("SELECT * FROM moves WHERE game_id = ? ORDER BY ply", game_id)
        return [move_from(row) for row in rows]

    def begin_run(self, now: float) -> None:
        """What the account played before its first run is not ours to record."""
        self._db.write(("INSERT OR IGNORE INTO facts VALUES ('complete_until', ?)", [now]))

    async def complete_until(self) -> float | None:
        """Every game that began before this wall time is recorded, or among the ongoing ones."""
        rows = await self._db.query("SELECT value FROM facts WHERE name = 'complete_until'")
        return float(rows[0]["value"]) if rows else None

    def set_complete_until(self, moment: float) -> None:
        self._db.write(("REPLACE INTO facts VALUES ('complete_until', ?)", [moment]))


def _notes_from(row: sqlite3.Row, moves: Sequence[MoveRecord]) -> Notes:
    """On a full disk the file cannot be upgraded, and may lack the later columns."""
    chosen, played = (Strength.of_number(dict(row).get(name)) for name in ("level", "played"))
    return Notes(chosen, row["takebacks"], tuple(moves), played, dict(row).get("engine"))


def _awaiting(game_id: str, awaits: Awaited | None) -> Statement:
    if awaits is None:
        return "DELETE FROM incomplete_records WHERE id = ?", [game_id]
    return "REPLACE INTO incomplete_records VALUES (?, ?)", [game_id, awaits]


def _forgetting(game_id: str) -> list[Statement]:
    tables = ("ongoing_games", "game_notes")
    return [(f"DELETE FROM {table} WHERE id = ?", [game_id]) for table in tables]


def _replacing_moves(game_id: str, moves: Sequence[MoveRecord], from_ply: int) -> list[Statement]:
    insert = "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    return [
        ("DELETE FROM moves WHERE game_id = ? AND ply >= ?", [game_id, from_ply]),
        *((insert, move_values(game_id, ply, moves[ply])) for ply in range(from_ply, len(moves))),
    ]
