"""Facts that the daemon announces as they happen, for metrics, displays and records."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import chess

from bot.model.records import Assessment, Result, Source
from engine import SearchResult

StreamName = Literal["events", "game"]


@dataclass(frozen=True)
class Choice:
    """A move, its source, and the score that the source gives it."""

    move: chess.Move
    source: Source
    assessment: Assessment = field(default_factory=Assessment)
    search: SearchResult | None = None
    resigns: bool = False  # The move is then played only if the server does not take that.


def assess(search: SearchResult) -> Assessment:
    score_cp = search.score_cp if search.mate_in is None else None
    return Assessment(score_cp, search.mate_in, search.depth or None, search.table_result)


@dataclass(frozen=True)
class MovePlayed:
    """The server has shown our move on its board."""

    game_id: str
    ply: int  # moves played before this one
    choice: Choice
    think_ms: float  # from the position's arrival to the sending of the move
    latency_ms: float  # from the sending of the move to its echo
    lag_ms: float | None  # what the server charged beyond `think_ms`, where that can be told
    clock_ms: int


@dataclass(frozen=True)
class GameEnded:
    game_id: str
    result: Result
    status: str


@dataclass(frozen=True)
class EngineFailed:
    """An external engine gave no move, or ended unasked."""

    at: float
    game_id: str
    engine: str
    cause: str  # what it did, as in "exited with status 1"
    outcome: str  # what the bot does about it


@dataclass(frozen=True)
class StreamLost:
    stream: StreamName


@dataclass(frozen=True)
class Throttled:
    """A request was answered with 429."""

    request: str


Report = MovePlayed | GameEnded | EngineFailed | StreamLost | Throttled

# A listener is called on the daemon's loop, so it must not block.
Listener = Callable[[Report], None]
