"""Control of squares. These terms need every attack."""

from typing import Final

from ..board.bitboards import CENTRE, FILE_A, ahead_of, own_rank
from ..board.position import Position, pieces_of
from ..board.types import PAWN, Bitboard, Colour
from ..dialect import inline
from .terms import CENTRE_CONTROL, RESTRICTION, SPACE
from .threats import firmly_held
from .trace import Tally, credit_each

FILES_C_TO_F: Final[Bitboard] = FILE_A * 0b00111100


@inline
def assess_space(tally: Tally, pos: Position, us: Colour) -> None:
    them = us ^ 1
    credit_each(tally, us, CENTRE_CONTROL, CENTRE & tally.attacked[us])
    credit_each(tally, us, CENTRE_CONTROL, CENTRE & tally.attacked_twice[us])
    camp = FILES_C_TO_F & (own_rank(us, 2) | own_rank(us, 3) | own_rank(us, 4))
    behind_pawns = ahead_of(them, pieces_of(pos, us, PAWN)) & ~pos.kinds[PAWN]
    credit_each(tally, us, SPACE, camp & behind_pawns & ~tally.attacked[them])
    contested = tally.attacked[us] & tally.attacked[them]
    credit_each(tally, us, RESTRICTION, contested & ~firmly_held(tally, them))
