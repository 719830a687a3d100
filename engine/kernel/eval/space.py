"""Space and the control of squares. The attack maps must be complete."""

from typing import Final

from ..board.bitboards import CENTRE, FILE_A, front_span, relative_rank_mask
from ..board.position import Position, pieces_of
from ..board.types import PAWN, Bitboard, Colour
from ..dialect import inline
from .terms import CENTRE_CONTROL, RESTRICTION, SPACE
from .threats import strongly_protected
from .trace import EvalInfo, add_per_square

FILES_C_TO_F: Final[Bitboard] = FILE_A * 0b00111100


@inline
def evaluate_space(info: EvalInfo, pos: Position, us: Colour) -> None:
    them = us ^ 1
    add_per_square(info, us, CENTRE_CONTROL, CENTRE & info.attacked[us])
    add_per_square(info, us, CENTRE_CONTROL, CENTRE & info.attacked_twice[us])
    space_area = FILES_C_TO_F & (
        relative_rank_mask(us, 2) | relative_rank_mask(us, 3) | relative_rank_mask(us, 4)
    )
    behind_pawns = front_span(them, pieces_of(pos, us, PAWN)) & ~pos.by_type[PAWN]
    add_per_square(info, us, SPACE, space_area & behind_pawns & ~info.attacked[them])
    contested = info.attacked[us] & info.attacked[them]
    add_per_square(info, us, RESTRICTION, contested & ~strongly_protected(info, them))
