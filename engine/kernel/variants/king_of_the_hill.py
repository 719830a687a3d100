"""King of the Hill: a king that reaches one of the four centre squares wins."""

from ..board.bitboards import CENTRE, king_attacks
from ..board.position import Position, pieces_of
from ..board.types import KING, LOST, UNDECIDED, WON, Bitboard, Outcome
from ..dialect import inline


@inline
def hill_outcome(pos: Position) -> Outcome:
    if not pos.by_type[KING] & CENTRE:
        return UNDECIDED
    return WON if pieces_of(pos, pos.side, KING) & CENTRE else LOST


@inline
def steps_up_the_hill(pos: Position) -> Bitboard:
    """Return the squares on which the mover's king would win, or would newly threaten to."""
    within_one_step = king_attacks(CENTRE)
    return CENTRE if pieces_of(pos, pos.side, KING) & within_one_step else within_one_step
