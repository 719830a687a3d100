"""Material and piece placement, tapered from middlegame to endgame."""

from typing import Final

from .dialect import Int, array, kernel, squares, struct
from .intrinsics import divide
from .position import Position, occupied_squares
from .types import KINDS, SQUARES, WHITE, Score, colour_of, kind_of, seen_by

PHASE_WEIGHTS: Final[tuple[Int, ...]] = (0, 0, 1, 1, 2, 4, 0)
FULL_PHASE: Final[Int] = 24


@struct
class Evaluator:
    middlegame = array(Score, KINDS, SQUARES)
    endgame = array(Score, KINDS, SQUARES)


@kernel
def evaluate(evaluator: Evaluator, pos: Position) -> Score:
    """From White's side."""
    middlegame = 0
    endgame = 0
    phase = 0
    for square in squares(occupied_squares(pos)):
        colour = colour_of(pos.board[square])
        kind = kind_of(pos.board[square])
        sign = 1 if colour == WHITE else -1
        middlegame += sign * evaluator.middlegame[kind][seen_by(colour, square)]
        endgame += sign * evaluator.endgame[kind][seen_by(colour, square)]
        phase += PHASE_WEIGHTS[kind]
    phase = min(phase, FULL_PHASE)
    return divide(middlegame * phase + endgame * (FULL_PHASE - phase), FULL_PHASE)
