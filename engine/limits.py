"""What a search is asked for, and what ends it."""

import math
from dataclasses import dataclass

import chess

from engine.errors import InputError, require_range
from engine.levels import FULL_STRENGTH, LEVEL_RATINGS, RATINGS

MAX_DEPTH = 100
MAX_NODES = 2**62
MAX_LINES = 256
MAX_CONTEMPT_CP = 100
# A mate search gives up this many plies beyond the length of the mate that was asked for.
MATE_SEARCH_SLACK = 16


@dataclass(frozen=True)
class Clock:
    """The side to move's clock. `overhead_ms` is what each move costs beyond its search."""

    remaining_ms: float
    increment_ms: float = 0
    moves_to_go: int | None = None
    overhead_ms: float = 10

    def __post_init__(self) -> None:
        if not math.isfinite(self.remaining_ms + self.increment_ms + self.overhead_ms):
            raise InputError(f"a clock's times must be finite, unlike {self}")
        if self.overhead_ms < 0:
            raise InputError(f"a move's overhead must be 0 ms or more, not {self.overhead_ms}")


@dataclass(frozen=True)
class Limits:
    """The tightest limit ends the search. With none, only a stop or the greatest depth does."""

    depth: int | None = None
    nodes: int | None = None
    move_time_ms: float | None = None
    clock: Clock | None = None
    # End on finding a mate in this many moves or fewer.
    mate: int | None = None
    # The time limits start only at `SearchControl.ponder_hit`.
    ponder: bool = False
    # If not empty, only these root moves are searched.
    root_moves: tuple[chess.Move, ...] = ()
    # MultiPV: how many of the best moves get a line and a score.
    lines: int = 1
    level: int = FULL_STRENGTH
    # Play like a person of this rating, whatever the level.
    rating: int | None = None
    # At full strength, keep pieces on the board and avoid draws.
    gives_odds: bool = False
    # On a clock and in a middlegame of standard chess, a draw scores this far below equality.
    contempt_cp: int = 20

    def __post_init__(self) -> None:
        require_range("depth", self.depth, 1, MAX_DEPTH)
        require_range("nodes", self.nodes, 1, MAX_NODES)
        require_range("mate", self.mate, 1, MAX_DEPTH)
        require_range("lines", self.lines or 0, 1, MAX_LINES)
        require_range("level", self.level or 0, 1, FULL_STRENGTH)
        require_range("rating", self.rating, RATINGS[0], RATINGS[-1])
        require_range("contempt", self.contempt_cp, 0, MAX_CONTEMPT_CP)
        if self.move_time_ms is not None and not 0 <= self.move_time_ms < math.inf:
            raise InputError(f"the move time must be 0 ms or more, not {self.move_time_ms}")

    @property
    def max_depth(self) -> int:
        for_mate = 2 * self.mate + MATE_SEARCH_SLACK if self.mate else MAX_DEPTH
        return min(self.depth or MAX_DEPTH, for_mate)

    @property
    def max_nodes(self) -> int:
        return self.nodes or MAX_NODES

    @property
    def imitated_rating(self) -> int | None:
        """The rating whose moves are drawn, or None at full strength."""
        if self.rating or self.level == FULL_STRENGTH:
            return self.rating
        return LEVEL_RATINGS.get(self.level, RATINGS[-1])
