"""Material, the game phase, and the imbalance between pieces and the number of pawns."""

from typing import Final

from ..board.bitboards import LIGHT_SQUARES
from ..board.position import Position, pieces_of
from ..board.types import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, Colour
from ..dialect import Int, inline
from ..intrinsics import popcount
from .terms import BISHOP_PAIR, FULL_PHASE, KNIGHT_IMBALANCE, PAWN_VALUE, ROOK_IMBALANCE
from .trace import EvalInfo, add_per_square, add_term

# The imbalance terms are zero with this many pawns on the board.
USUAL_PAWNS: Final[Int] = 10


@inline
def game_phase(pos: Position) -> Int:
    """Return the phase: FULL_PHASE with every piece on the board, and 0 in a pawn ending."""
    minors = popcount(pos.by_type[KNIGHT] | pos.by_type[BISHOP])
    return min(
        minors + 2 * popcount(pos.by_type[ROOK]) + 4 * popcount(pos.by_type[QUEEN]), FULL_PHASE
    )


@inline
def evaluate_material(info: EvalInfo, pos: Position, us: Colour) -> None:
    for piece_type in range(PAWN, KING):
        add_per_square(info, us, PAWN_VALUE + piece_type - PAWN, pieces_of(pos, us, piece_type))
    bishops = pieces_of(pos, us, BISHOP)
    if bishops & LIGHT_SQUARES and bishops & ~LIGHT_SQUARES:
        add_term(info, us, BISHOP_PAIR, 1, bishops)
    extra_pawns = popcount(pos.by_type[PAWN]) - USUAL_PAWNS
    knights = pieces_of(pos, us, KNIGHT)
    rooks = pieces_of(pos, us, ROOK)
    add_term(info, us, KNIGHT_IMBALANCE, popcount(knights) * extra_pawns, knights)
    add_term(info, us, ROOK_IMBALANCE, popcount(rooks) * extra_pawns, rooks)
