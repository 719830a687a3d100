"""Makes a move by copying the parent position into the child, so there is no unmake."""

from ..dialect import copy, inline, kernel
from .attacks import PAWN_ATTACKS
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
    find_checks_and_pins,
    move_piece,
    moved_piece,
    pieces_of,
    put_piece,
    remove_piece,
)
from .special_moves import castled_king_square, castled_rook_square, en_passant_capturers
from .types import KING, PAWN, ROOK, Key, Square, pawn_push, piece_of, type_of
from .zobrist import BLACK_TO_MOVE_KEY, EN_PASSANT_KEYS, PIECE_KEYS, castling_key


@inline
def switch_side(child: Position, parent: Position) -> None:
    copy(child, parent)
    child.side = parent.side ^ 1
    child.key = parent.key ^ BLACK_TO_MOVE_KEY ^ EN_PASSANT_KEYS[parent.en_passant]
    child.en_passant = NO_EN_PASSANT


@inline
def allow_en_passant(pos: Position, target: Square) -> None:
    could_take = PAWN_ATTACKS[pos.side ^ 1][target] & pieces_of(pos, pos.side, PAWN)
    if could_take and en_passant_capturers(pos, target):
        pos.en_passant = target
        pos.key ^= EN_PASSANT_KEYS[target]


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


@kernel
def make_move(child: Position, parent: Position, move: Move) -> None:
    """Write the position after a legal move into `child`."""
    origin = from_square(move)
    target = to_square(move)
    piece_type = type_of(moved_piece(parent, move))
    switch_side(child, parent)
    update_pieces(child, parent, move)

    touched = (
        bit(origin)
        | bit(target)
        | (relative_rank_mask(parent.side, 1) if piece_type == KING else 0)
    )
    child.key ^= castling_key(parent.castling_rooks & touched)
    child.castling_rooks = parent.castling_rooks & ~touched

    is_reversible = piece_type != PAWN and not is_noisy(move)
    child.halfmove_clock = parent.halfmove_clock + 1 if is_reversible else 0
    child.reversible_plies = parent.reversible_plies + 1 if is_reversible else 0
    if piece_type == PAWN and origin ^ target == 16:
        allow_en_passant(child, (origin + target) >> 1)
    find_checks_and_pins(child)


@kernel
def make_null_move(child: Position, parent: Position) -> None:
    """Pass the turn, which is not allowed in check. No repetition reaches across it."""
    switch_side(child, parent)
    child.reversible_plies = 0
    find_checks_and_pins(child)


@inline
def make_move_or_null(child: Position, parent: Position, move: Move) -> None:
    if move:
        make_move(child, parent, move)
    else:
        make_null_move(child, parent)


@inline
def key_after(pos: Position, move: Move) -> Key:
    """Return the child's key, for prefetching. It may be wrong after a special move."""
    if not move:
        return pos.key ^ BLACK_TO_MOVE_KEY
    piece = moved_piece(pos, move)
    target = to_square(move)
    moved = PIECE_KEYS[piece][from_square(move)] ^ PIECE_KEYS[piece][target]
    return pos.key ^ BLACK_TO_MOVE_KEY ^ moved ^ PIECE_KEYS[pos.board[target]][target]
