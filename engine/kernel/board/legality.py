"""Checks a transposition table move or a killer, which may come from another position."""

from ..dialect import inline
from .attacks import LINE_THROUGH, PAWN_ATTACKS, piece_attacks
from .bitboards import BACK_RANKS, bit, double_push_ranks, forward, has_square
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
from .position import NO_EN_PASSANT, Position, king_square, occupied_squares
from .special_moves import can_castle, en_passant_capturers, pawns_attacking
from .types import PAWN, Bitboard, Square, type_of


@inline
def pawn_targets(pos: Position, origin: Square) -> Bitboard:
    us = pos.side
    empty = ~occupied_squares(pos)
    push = forward(us, bit(origin)) & empty
    double_push = forward(us, push & double_push_ranks(us)) & empty
    return push | double_push | PAWN_ATTACKS[us][origin] & pos.by_colour[us ^ 1]


@inline
def is_pseudo_legal(pos: Position, move: Move) -> bool:
    """Return whether these 16 bits are a move other than castling, whatever it does to the king."""
    origin = from_square(move)
    target = to_square(move)
    ours = pos.by_colour[pos.side]
    if not has_square(ours, origin):
        return False
    if is_en_passant(move):
        if target == NO_EN_PASSANT or target != pos.en_passant or not is_noisy(move):
            return False
        return has_square(pawns_attacking(pos, target), origin)

    piece_type = type_of(pos.board[origin])
    promotes = piece_type == PAWN and has_square(BACK_RANKS, target)
    if (promotes and not promotion_of(move)) or (not promotes and move & FLAG_MASK):
        return False
    if is_noisy(move) != (promotes or pos.board[target] != 0):
        return False
    if piece_type == PAWN:
        return has_square(pawn_targets(pos, origin), target)
    return has_square(piece_attacks(piece_type, origin, occupied_squares(pos)) & ~ours, target)


@inline
def is_legal_in_standard(pos: Position, move: Move) -> bool:
    origin = from_square(move)
    target = to_square(move)
    king = king_square(pos, pos.side)
    if is_castling(move):
        if origin != king or is_noisy(move) or pos.checkers:
            return False
        has_right = has_square(pos.castling_rooks & pos.by_colour[pos.side], target)
        return has_right and can_castle(pos, king, target)
    if not is_pseudo_legal(pos, move):
        return False
    if is_en_passant(move):
        return has_square(en_passant_capturers(pos, target), origin)
    if origin == king:
        return not has_square(pos.threats, target)
    if has_square(pos.pinned, origin) and not has_square(LINE_THROUGH[king][origin], target):
        return False
    return has_square(check_mask(pos, king), target)
