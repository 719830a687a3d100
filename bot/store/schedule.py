"""Stores the arenas and series that the operator has asked for."""

from dataclasses import astuple, dataclass, field
from typing import Literal

from bot.model.challenges import GameTerms, OutgoingChallenge
from bot.store.database import Database

# An arena that was left is kept, so that its last game is not taken for a new entry.
ArenaStage = Literal["entered", "leaving", "left"]
KEPT_ARENAS = 20


@dataclass(frozen=True)
class ArenaEntry:
    id: str
    password: str | None = field(default=None, repr=False)
    team: str | None = None


@dataclass
class Series:
    challenge: OutgoingChallenge  # for its next game
    games: int
    started: int = 0
    game_id: str | None = None  # of its latest game
    challenge_id: str | None = None  # while one awaits its answer
    not_before: float = 0  # a wall time


class ScheduleStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def arenas(self) -> dict[ArenaEntry, ArenaStage]:
        rows = self._db.read("SELECT * FROM arenas ORDER BY rowid")
        return {ArenaEntry(r["id"], r["password"], r["team"]): r["stage"] for r in rows}

    def save_arena(self, entry: ArenaEntry, stage: ArenaStage) -> None:
        is_old = "stage = 'left' AND rowid <= (SELECT max(rowid) FROM arenas) - ?"
        self._db.write(
            ("REPLACE INTO arenas VALUES (?, ?, ?, ?)", [*astuple(entry), stage]),
            (f"DELETE FROM arenas WHERE {is_old}", [KEPT_ARENAS]),
        )

    def series(self) -> list[Series]:
        found = []
        for row in self._db.read("SELECT * FROM series"):
            clock = (row["initial_s"], row["increment_s"], row["days"])
            terms = GameTerms(*clock, row["variant"], bool(row["rated"]), row["color"], row["fen"])
            challenge = OutgoingChallenge(row["opponent"], bool(row["is_bot"]), terms)
            progress = ("games", "started", "game_id", "challenge_id", "not_before")
            found.append(Series(challenge, *(row[column] for column in progress)))
        return found

    def save_series(self, series: Series) -> None:
        (opponent, is_bot, terms), *progress = astuple(series)
        values = [opponent, is_bot, *terms, *progress]
        self._db.write((f"REPLACE INTO series VALUES ({', '.join('?' * len(values))})", values))

    def forget_series(self, opponent: str) -> None:
        self._db.write(("DELETE FROM series WHERE opponent = ?", [opponent]))
