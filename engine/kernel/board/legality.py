"""Checks a transposition table move or a killer, which may come from another position."""

from ..dialect import inline, kernel
from .attacks import LINE_THROUGH, PAWN_ATTACKS, piece_attacks
from .bitboards import BACK_RANKS, bit, forward, has_square, relative_rank_mask
from .movegen import check_mask
from .moves import (
    FLAG_MASK,
    Move,
    from_square,
    is_castling,
    is_en_passant,
    is_noisy,
    promotion_of,
    to_square,
)
from .position import NO_EN_PASSANT, Position, king_square, moved_piece, occupied_squares
from .special_moves import can_castle, en_passant_capturers
from .types import KING, PAWN, Bitboard, Square, type_of


@inline
def pawn_targets(pos: Position, origin: Square) -> Bitboard:
    us = pos.side
    empty = ~occupied_squares(pos)
    push = forward(us, bit(origin)) & empty
    double_push = forward(us, push & relative_rank_mask(us, 3)) & empty
    return push | double_push | PAWN_ATTACKS[us][origin] & pos.by_colour[us ^ 1]


@kernel
def is_legal(pos: Position, move: Move) -> bool:
    """Return whether move generation would produce exactly these 16 bits."""
    origin = from_square(move)
    target = to_square(move)
    ours = pos.by_colour[pos.side]
    if not has_square(ours, origin):
        return False
    piece_type = type_of(moved_piece(pos, move))
    if is_castling(move):
        if piece_type != KING or is_noisy(move) or pos.checkers:
            return False
        return has_square(pos.castling_rooks & ours, target) and can_castle(pos, origin, target)
    if is_en_passant(move):
        if target == NO_EN_PASSANT or target != pos.en_passant or not is_noisy(move):
            return False
        return has_square(en_passant_capturers(pos, target), origin)

    promotes = piece_type == PAWN and has_square(BACK_RANKS, target)
    if (promotes and not promotion_of(move)) or (not promotes and move & FLAG_MASK):
        return False
    if is_noisy(move) != (promotes or pos.board[target] != 0):
        return False
    if piece_type == PAWN:
        targets = pawn_targets(pos, origin)
    else:
        targets = piece_attacks(piece_type, origin, occupied_squares(pos)) & ~ours
    if piece_type == KING:
        return has_square(targets & ~pos.threats, target)
    king = king_square(pos, pos.side)
    if has_square(pos.pinned, origin):
        targets &= LINE_THROUGH[king][origin]
    return has_square(targets & check_mask(pos, king), target)
