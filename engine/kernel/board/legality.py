"""Checks a remembered move, which may come from another position, without generating any."""

from ..dialect import inline, kernel
from .attacks import PAWN_ATTACKS, THROUGH, piece_attacks
from .bitboards import BACK_RANKS, bit, forward, has_square, own_rank
from .movegen import answers_to_check
from .moves import (
    FLAG_MASK,
    Move,
    is_castling,
    is_en_passant,
    is_noisy,
    origin_of,
    promotion_of,
    target_of,
)
from .position import NO_EN_PASSANT, Position, king_square, moved_piece, occupied_squares
from .special_moves import can_castle, en_passant_capturers
from .types import KING, PAWN, Bitboard, Square, kind_of


@inline
def pawn_targets(pos: Position, origin: Square) -> Bitboard:
    us = pos.side
    empty = ~occupied_squares(pos)
    push = forward(us, bit(origin)) & empty
    double_push = forward(us, push & own_rank(us, 3)) & empty
    return push | double_push | PAWN_ATTACKS[us][origin] & pos.colours[us ^ 1]


@kernel
def is_legal(pos: Position, move: Move) -> bool:
    """Whether the generator would make exactly these 16 bits."""
    origin = origin_of(move)
    target = target_of(move)
    ours = pos.colours[pos.side]
    if not has_square(ours, origin):
        return False
    kind = kind_of(moved_piece(pos, move))
    if is_castling(move):
        if kind != KING or is_noisy(move) or pos.checkers:
            return False
        return has_square(pos.castling_rooks & ours, target) and can_castle(pos, origin, target)
    if is_en_passant(move):
        if target == NO_EN_PASSANT or target != pos.en_passant or not is_noisy(move):
            return False
        return has_square(en_passant_capturers(pos, target), origin)

    promotes = kind == PAWN and has_square(BACK_RANKS, target)
    if (promotes and not promotion_of(move)) or (not promotes and move & FLAG_MASK):
        return False
    if is_noisy(move) != (promotes or pos.board[target] != 0):
        return False
    if kind == PAWN:
        targets = pawn_targets(pos, origin)
    else:
        targets = piece_attacks(kind, origin, occupied_squares(pos)) & ~ours
    if kind == KING:
        return has_square(targets & ~pos.threats, target)
    king = king_square(pos, pos.side)
    if has_square(pos.pinned, origin):
        targets &= THROUGH[king][origin]
    return has_square(targets & answers_to_check(pos, king), target)
