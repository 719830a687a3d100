"""Static exchange evaluation: what a move wins if both sides keep taking on its square."""

from typing import Final

from ..dialect import kernel
from ..intrinsics import lowest_square
from .attacks import bishop_attacks, rook_attacks
from .bitboards import bit
from .moves import FLAG_MASK, Move, is_castling, is_en_passant, promotion_of, to_square
from .position import (
    Position,
    attackers_to,
    captured_type,
    diagonal_sliders,
    moved_piece,
    occupied_squares,
    straight_sliders,
    vacated_square,
)
from .types import KING, KNIGHT, PAWN, ROOK, Score, pawn_push, type_of
from .variant import CRAZYHOUSE, VARIANT

# Indexed by piece type. The king is never captured, so it needs no value. Where pieces can be
# dropped, their range counts for less.
SEE_VALUES: Final[tuple[Score, ...]] = (
    (0, 100, 220, 220, 260, 450, 0) if VARIANT == CRAZYHOUSE else (0, 100, 320, 320, 500, 950, 0)
)


@kernel
def see_ge(pos: Position, move: Move, threshold: Score) -> bool:
    """Return whether the exchange that the move starts gains at least `threshold`."""
    if is_castling(move):
        return threshold <= 0
    origin = vacated_square(move)
    target = to_square(move)
    at_stake = promotion_of(move) or type_of(moved_piece(pos, move))
    balance = SEE_VALUES[captured_type(pos, move)] - threshold
    if promotion_of(move):
        balance += SEE_VALUES[at_stake] - SEE_VALUES[PAWN]
    if balance < 0:
        return False
    balance -= SEE_VALUES[at_stake]
    is_out_of_reach = not (pos.threats & (origin | bit(target)) or move & FLAG_MASK)
    if balance >= 0 or is_out_of_reach:
        return True

    occupied = occupied_squares(pos) ^ origin
    if is_en_passant(move):
        occupied ^= bit(target - pawn_push(pos.side))
    attackers = attackers_to(pos, target, occupied) & occupied
    # The loop ends with `taker` as the side that loses the exchange.
    taker = pos.side ^ 1
    while attackers & pos.by_colour[taker]:
        piece_type = PAWN
        while not attackers & pos.by_colour[taker] & pos.by_type[piece_type]:
            piece_type += 1
        if piece_type == KING and attackers & pos.by_colour[taker ^ 1]:
            break
        occupied ^= bit(lowest_square(attackers & pos.by_colour[taker] & pos.by_type[piece_type]))
        taker ^= 1
        balance = -balance - 1 - SEE_VALUES[piece_type]
        if balance >= 0:
            break
        if piece_type != KNIGHT and piece_type != ROOK:
            attackers |= bishop_attacks(target, occupied) & diagonal_sliders(pos)
        if piece_type >= ROOK:
            attackers |= rook_attacks(target, occupied) & straight_sliders(pos)
        attackers &= occupied
    return taker != pos.side
