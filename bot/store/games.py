"""The games that go on, and their passage into the records."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass

from bot.records import GameRecord, MoveRecord
from bot.store.database import Database, Statement
from bot.store.rows import GAME_COLUMNS, game_values, move_from, move_values

_ONGOING = "SELECT id FROM ongoing_games"


@dataclass(frozen=True)
class OngoingGame:
    id: str
    correspondence: bool
    deadline: float | None = None  # wall time by which we must move, if it is our move


@dataclass(frozen=True)
class Notes:
    """What the server cannot tell us again about a game."""

    level: int | None = None  # as the opponent asked
    takebacks: int = 0
    moves: tuple[MoveRecord, ...] = ()


class GameStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def ongoing(self) -> list[OngoingGame]:
        rows = self._db.read("SELECT id, correspondence, deadline FROM ongoing_games")
        return [OngoingGame(r["id"], bool(r["correspondence"]), r["deadline"]) for r in rows]

    def remember(self, game: OngoingGame) -> None:
        self._db.write(("REPLACE INTO ongoing_games VALUES (?, ?, ?)", astuple(game)))

    def forget(self, game_id: str) -> None:
        """For a game that leaves no record."""
        unrecorded = "game_id = ?1 AND NOT EXISTS (SELECT 1 FROM games WHERE id = ?1)"
        self._db.write(*_forgetting(game_id), (f"DELETE FROM moves WHERE {unrecorded}", [game_id]))

    def notes(self) -> dict[str, Notes]:
        moves: defaultdict[str, list[MoveRecord]] = defaultdict(list)
        for row in self._db.read(
            f"SELECT * FROM moves WHERE game_id IN ({_ONGOING}) ORDER BY 1, 2"
        ):
            # A write that failed leaves a gap, beyond which nothing can be placed.
            if row["ply"] == len(moves[row["game_id"]]):
                moves[row["game_id"]].append(move_from(row))
        rows = self._db.read(f"SELECT * FROM game_notes WHERE id IN ({_ONGOING})")
        return {r["id"]: Notes(r["level"], r["takebacks"], tuple(moves[r["id"]])) for r in rows}

    def save_notes(self, game_id: str, notes: Notes, from_ply: int) -> None:
        self._db.write(
            ("REPLACE INTO game_notes VALUES (?, ?, ?)", [game_id, notes.level, notes.takebacks]),
            *_replacing_moves(game_id, notes.moves, from_ply),
        )

    def record(self, game: GameRecord, moves: Sequence[MoveRecord]) -> None:
        """In one step, so that after any crash the game is either recorded or taken up again."""
        columns, marks = ", ".join(GAME_COLUMNS), ", ".join("?" * len(GAME_COLUMNS))
        self._db.write_surely(
            (f"REPLACE INTO games ({columns}) VALUES ({marks})", game_values(game)),
            *_replacing_moves(game.id, moves, from_ply=0),
            *_forgetting(game.id),
        )

    def after_writing(self, work: Callable[[], None]) -> None:
        """Runs `work`, which may block on the disk, in the store's thread."""
        self._db.after_writing(work)


def _forgetting(game_id: str) -> list[Statement]:
    tables = ("ongoing_games", "game_notes")
    return [(f"DELETE FROM {table} WHERE id = ?", [game_id]) for table in tables]


def _replacing_moves(game_id: str, moves: Sequence[MoveRecord], from_ply: int) -> list[Statement]:
    insert = "INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    return [
        ("DELETE FROM moves WHERE game_id = ? AND ply >= ?", [game_id, from_ply]),
        *((insert, move_values(game_id, ply, moves[ply])) for ply in range(from_ply, len(moves))),
    ]
