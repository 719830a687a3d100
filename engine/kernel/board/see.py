"""Static exchange evaluation: what a move wins if both sides keep taking on its square."""

from typing import Final

from ..dialect import kernel
from ..intrinsics import lowest_square
from .attacks import bishop_attacks, rook_attacks
from .bitboards import bit
from .moves import FLAG_MASK, Move, is_castling, is_en_passant, origin_of, promotion_of, target_of
from .position import (
    Position,
    attackers_to,
    captured_kind,
    diagonal_sliders,
    moved_piece,
    occupied_squares,
    straight_sliders,
)
from .types import KING, KNIGHT, PAWN, ROOK, Score, kind_of, pawn_step

# By kind. The king is never taken, and needs none.
EXCHANGE_VALUES: Final[tuple[Score, ...]] = (0, 100, 320, 320, 500, 950, 0)


@kernel
def wins_at_least(pos: Position, move: Move, threshold: Score) -> bool:
    if is_castling(move):
        return threshold <= 0
    origin = origin_of(move)
    target = target_of(move)
    at_stake = promotion_of(move) or kind_of(moved_piece(pos, move))
    balance = EXCHANGE_VALUES[captured_kind(pos, move)] - threshold
    if promotion_of(move):
        balance += EXCHANGE_VALUES[at_stake] - EXCHANGE_VALUES[PAWN]
    if balance < 0:
        return False
    balance -= EXCHANGE_VALUES[at_stake]
    is_out_of_reach = not (pos.threats & (bit(origin) | bit(target)) or move & FLAG_MASK)
    if balance >= 0 or is_out_of_reach:
        return True

    occupied = occupied_squares(pos) ^ bit(origin)
    if is_en_passant(move):
        occupied ^= bit(target - pawn_step(pos.side))
    attackers = attackers_to(pos, target, occupied) & occupied
    # The loop ends with `taker` as the side that loses the exchange.
    taker = pos.side ^ 1
    while attackers & pos.colours[taker]:
        kind = PAWN
        while not attackers & pos.colours[taker] & pos.kinds[kind]:
            kind += 1
        if kind == KING and attackers & pos.colours[taker ^ 1]:
            break
        occupied ^= bit(lowest_square(attackers & pos.colours[taker] & pos.kinds[kind]))
        taker ^= 1
        balance = -balance - 1 - EXCHANGE_VALUES[kind]
        if balance >= 0:
            break
        if kind != KNIGHT and kind != ROOK:
            attackers |= bishop_attacks(target, occupied) & diagonal_sliders(pos)
        if kind >= ROOK:
            attackers |= rook_attacks(target, occupied) & straight_sliders(pos)
        attackers &= occupied
    return taker != pos.side
