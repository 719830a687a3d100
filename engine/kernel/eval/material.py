"""Material, and how the pieces' worth depends on the pawns."""

from typing import Final

from ..board.bitboards import LIGHT_SQUARES
from ..board.position import Position, pieces_of
from ..board.types import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Colour
from ..dialect import Int, inline
from ..intrinsics import popcount
from .terms import BISHOP_PAIR, FULL_PHASE, KNIGHT_IMBALANCE, PAWN_VALUE, ROOK_IMBALANCE
from .trace import Tally, credit, credit_each

# A piece has its plain value with this many pawns on the board.
USUAL_PAWNS: Final[Int] = 10


@inline
def phase_of(pos: Position) -> Int:
    """From FULL_PHASE with every piece on, to 0 with only kings and pawns."""
    minors = popcount(pos.kinds[KNIGHT] | pos.kinds[BISHOP])
    return min(minors + 2 * popcount(pos.kinds[ROOK]) + 4 * popcount(pos.kinds[QUEEN]), FULL_PHASE)


@inline
def count_material(tally: Tally, pos: Position, us: Colour) -> None:
    for kind in range(PAWN, KING):
        credit_each(tally, us, PAWN_VALUE + kind - PAWN, pieces_of(pos, us, kind))
    bishops = pieces_of(pos, us, BISHOP)
    if bishops & LIGHT_SQUARES and bishops & ~LIGHT_SQUARES:
        credit(tally, us, BISHOP_PAIR, 1, bishops)
    extra_pawns = popcount(pos.kinds[PAWN]) - USUAL_PAWNS
    knights = pieces_of(pos, us, KNIGHT)
    rooks = pieces_of(pos, us, ROOK)
    credit(tally, us, KNIGHT_IMBALANCE, popcount(knights) * extra_pawns, knights)
    credit(tally, us, ROOK_IMBALANCE, popcount(rooks) * extra_pawns, rooks)
