"""Makes a move by copying the parent position into the child, so there is no unmake."""

from ..dialect import copy, inline
from .bitboards import bit, relative_rank_mask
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
from .position import (
    NO_EN_PASSANT,
    Position,
    move_piece,
    moved_piece,
    put_piece,
    remove_piece,
)
from .special_moves import (
    castled_king_square,
    castled_rook_square,
    en_passant_capturers,
    pawns_attacking,
)
from .types import KING, PAWN, ROOK, Bitboard, Key, Square, pawn_push, piece_of, type_of
from .zobrist import BLACK_TO_MOVE_KEY, EN_PASSANT_KEYS, PIECE_KEYS, castling_key


@inline
def switch_side(child: Position, parent: Position) -> None:
    copy(child, parent)
    child.side = parent.side ^ 1
    child.key = parent.key ^ BLACK_TO_MOVE_KEY ^ EN_PASSANT_KEYS[parent.en_passant]
    child.en_passant = NO_EN_PASSANT


@inline
def allow_en_passant(pos: Position, target: Square) -> None:
    pos.en_passant = target
    pos.key ^= EN_PASSANT_KEYS[target]


@inline
def passed_square(parent: Position, move: Move) -> Square:
    """Return the square that a pawn's double push passes, or NO_EN_PASSANT."""
    origin = from_square(move)
    target = to_square(move)
    is_double_push = type_of(moved_piece(parent, move)) == PAWN and origin ^ target == 16
    return (origin + target) >> 1 if is_double_push else NO_EN_PASSANT


@inline
def revoke_castling(pos: Position, rooks: Bitboard) -> None:
    pos.key ^= castling_key(pos.castling_rooks & rooks)
    pos.castling_rooks &= ~rooks


@inline
def update_pieces(child: Position, parent: Position, move: Move) -> None:
    us = parent.side
    origin = from_square(move)
    target = to_square(move)
    piece = moved_piece(parent, move)
    if parent.board[target]:
        remove_piece(child, parent.board[target], target)
    if not move & FLAG_MASK:
        move_piece(child, piece, origin, target)
    elif is_en_passant(move):
        move_piece(child, piece, origin, target)
        remove_piece(child, piece_of(us ^ 1, PAWN), target - pawn_push(us))
    elif is_castling(move):
        # In Chess960 either may land where the other stood, so both leave the board first.
        remove_piece(child, piece, origin)
        put_piece(child, piece, castled_king_square(origin, target))
        put_piece(child, piece_of(us, ROOK), castled_rook_square(origin, target))
    else:
        remove_piece(child, piece, origin)
        put_piece(child, piece_of(us, promotion_of(move)), target)


@inline
def apply_move(child: Position, parent: Position, move: Move) -> None:
    """Write the position after a move into `child`, except for en passant, checks and pins."""
    piece_type = type_of(moved_piece(parent, move))
    switch_side(child, parent)
    update_pieces(child, parent, move)
    back_rank = relative_rank_mask(parent.side, 1) if piece_type == KING else 0
    revoke_castling(child, bit(from_square(move)) | bit(to_square(move)) | back_rank)

    is_reversible = piece_type != PAWN and not is_noisy(move)
    child.halfmove_clock = parent.halfmove_clock + 1 if is_reversible else 0
    child.reversible_plies = parent.reversible_plies + 1 if is_reversible else 0


@inline
def make_standard_move(child: Position, parent: Position, move: Move) -> None:
    apply_move(child, parent, move)
    passed = passed_square(parent, move)
    if passed and pawns_attacking(child, passed) and en_passant_capturers(child, passed):
        allow_en_passant(child, passed)


@inline
def key_after(pos: Position, move: Move) -> Key:
    """Return the child's key, for prefetching. It may be wrong after a special move."""
    if not move:
        return pos.key ^ BLACK_TO_MOVE_KEY
    piece = moved_piece(pos, move)
    target = to_square(move)
    moved = PIECE_KEYS[piece][from_square(move)] ^ PIECE_KEYS[piece][target]
    return pos.key ^ BLACK_TO_MOVE_KEY ^ moved ^ PIECE_KEYS[pos.board[target]][target]
