"""What a search finds. Scores are for the side to move, and moves in the board's own notation."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import chess

from engine.kernel.board.types import MATE, MATE_BOUND, is_mate

Bound: TypeAlias = Literal["lower", "upper"]

# This is Lichess's scale of winning chances.
CHANCES_PER_CP = 0.00368208


def winning_chances(score_cp: int) -> float:
    """From 0 to 100."""
    return 100 / (1 + math.exp(-CHANCES_PER_CP * score_cp))


def moves_to_mate(score: int) -> int | None:
    if not is_mate(score):
        return None
    moves = (MATE - abs(score) + 1) // 2
    return moves if score > 0 else -moves


def score_of_mate(moves: int) -> int:
    """The inverse of `moves_to_mate`. A mate beyond the scale counts as the longest on it."""
    plies = min(2 * abs(moves) - (moves > 0), MATE - MATE_BOUND)
    return MATE - plies if moves > 0 else plies - MATE


class RootLine(NamedTuple):
    """A `Line` whose moves are still in the kernel's encoding. It is internal to the search."""

    moves: list[int]
    score: int
    depth: int
    bound: Bound | None = None


@dataclass(frozen=True)
class Line:
    moves: tuple[chess.Move, ...]
    # A mate scores beyond 30,000, with either sign.
    score_cp: int
    depth: int
    # Set when the search of this line ended before its exact score was known.
    bound: Bound | None

    @property
    def mate_in(self) -> int | None:
        """The moves until mate, negative when being mated, or None."""
        return moves_to_mate(self.score_cp)


@dataclass(frozen=True)
class SearchResult:
    """The line of the move to play, and then the best others. The properties describe the first."""

    lines: tuple[Line, ...]
    seldepth: int
    nodes: int
    elapsed_ms: float
    # How full the transposition table is, in thousandths.
    hashfull: int
    # The tablebases' WDL, if they know it: 2 is a win, 0 a draw and -2 a loss. 1 and -1 are a win
    # and a loss that the fifty-move rule turns into a draw.
    table_result: int | None = None
    # Below full strength, how hard people find the choice: the entropy of their moves, in bits.
    difficulty: float | None = None

    @property
    def pv(self) -> tuple[chess.Move, ...]:
        return self.lines[0].moves

    @property
    def move(self) -> chess.Move:
        return self.pv[0]

    @property
    def ponder(self) -> chess.Move | None:
        """The reply that the search expects."""
        return self.pv[1] if len(self.pv) > 1 else None

    @property
    def score_cp(self) -> int:
        return self.lines[0].score_cp

    @property
    def mate_in(self) -> int | None:
        return self.lines[0].mate_in

    @property
    def depth(self) -> int:
        return self.lines[0].depth

    @property
    def nodes_per_second(self) -> int:
        return round(1000 * self.nodes / max(self.elapsed_ms, 0.001))
