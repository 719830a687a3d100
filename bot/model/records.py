"""What is kept of a game. Scores and results are from the bot's side."""

from dataclasses import dataclass, field
from typing import Literal

Result = Literal["win", "loss", "draw", "aborted", "unknown"]
Source = Literal[
    "search", "forced", "fallback", "book", "cloud", "explorer", "tablebase", "substitute"
]


@dataclass(frozen=True)
class Assessment:
    """The score that a move's source gives the position. A book gives none."""

    score_cp: int | None = None  # None for a mate
    mate_in: int | None = None  # negative when being mated
    depth: int | None = None
    table_result: int | None = None  # from 2, a certain win, to -2

    @property
    def score_text(self) -> str | None:
        if self.mate_in is not None:
            return f"#{self.mate_in}"
        return None if self.score_cp is None else f"{self.score_cp / 100:+.2f}"


@dataclass(frozen=True)
class MoveRecord:
    """An opponent's move has only `uci` and `clock_ms`."""

    uci: str
    clock_ms: int | None = None
    source: Source | None = None
    think_ms: int | None = None
    assessment: Assessment = field(default_factory=Assessment)


@dataclass(frozen=True)
class Ending:
    result: Result
    status: str  # Lichess's word for how it ended


@dataclass(frozen=True, kw_only=True)
class GameRecord:
    id: str
    started_at: float  # seconds since 1970
    ended_at: float
    account: str
    color: str
    rating: int | None = None
    rating_change: int | None = None
    opponent: str
    opponent_title: str = ""
    opponent_rating: int | None = None
    variant: str
    initial_fen: str | None = None  # None for the usual position
    speed: str
    rated: bool
    initial_s: int | None = None
    increment_s: int | None = None
    days: int | None = None
    arena: str | None = None
    level: int | None = None
    result: Result
    status: str  # Lichess's word for how it ended
    plies: int = 0
    played_rating: int | None = None  # of the person whom the bot imitated
    engine: str | None = None  # its name and version

    def by_color(self, ours: object, theirs: object) -> tuple[object, object]:
        """Return the two values with White's first."""
        return (ours, theirs) if self.color == "white" else (theirs, ours)
