"""Standard chess. Its moves are in `board/`, since every variant builds on them."""

from ..board.bitboards import LIGHT_SQUARES, has_several
from ..board.position import Position
from ..board.types import BISHOP, KNIGHT, PAWN, QUEEN, ROOK
from ..dialect import inline


@inline
def is_dead_in_standard(pos: Position) -> bool:
    """Mate is impossible with a lone knight, or with bishops on one colour only."""
    if pos.by_type[PAWN] | pos.by_type[ROOK] | pos.by_type[QUEEN]:
        return False
    bishops = pos.by_type[BISHOP]
    if pos.by_type[KNIGHT]:
        return not has_several(pos.by_type[KNIGHT] | bishops)
    return not (bishops & LIGHT_SQUARES and bishops & ~LIGHT_SQUARES)
