"""Makes a move, from one position into the next."""

from ..dialect import copy, inline, kernel
from .attacks import PAWN_ATTACKS
from .bitboards import bit, own_rank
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
from .position import (
    NO_EN_PASSANT,
    Position,
    find_checks_and_pins,
    moved_piece,
    pieces_of,
    put_piece,
    remove_piece,
    shift_piece,
)
from .special_moves import castled_king_square, castled_rook_square, en_passant_capturers
from .types import KING, PAWN, ROOK, Key, Square, kind_of, pawn_step, piece_of
from .zobrist import BLACK_TO_MOVE_KEY, EN_PASSANT_KEYS, PIECE_KEYS, castling_key


@inline
def pass_turn(child: Position, parent: Position) -> None:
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
def move_men(child: Position, parent: Position, move: Move) -> None:
    us = parent.side
    origin = origin_of(move)
    target = target_of(move)
    piece = moved_piece(parent, move)
    if parent.board[target]:
        remove_piece(child, parent.board[target], target)
    if not move & FLAG_MASK:
        shift_piece(child, piece, origin, target)
    elif is_en_passant(move):
        shift_piece(child, piece, origin, target)
        remove_piece(child, piece_of(us ^ 1, PAWN), target - pawn_step(us))
    elif is_castling(move):
        # In Chess960 either may land where the other stood, so both leave the board first.
        remove_piece(child, piece, origin)
        put_piece(child, piece, castled_king_square(origin, target))
        put_piece(child, piece_of(us, ROOK), castled_rook_square(origin, target))
    else:
        remove_piece(child, piece, origin)
        put_piece(child, piece_of(us, promotion_of(move)), target)


@kernel
def play_move(child: Position, parent: Position, move: Move) -> None:
    """The move must be legal."""
    origin = origin_of(move)
    target = target_of(move)
    kind = kind_of(moved_piece(parent, move))
    pass_turn(child, parent)
    move_men(child, parent, move)

    touched = bit(origin) | bit(target) | (own_rank(parent.side, 1) if kind == KING else 0)
    child.key ^= castling_key(parent.castling_rooks & touched)
    child.castling_rooks = parent.castling_rooks & ~touched

    is_reversible = kind != PAWN and not is_noisy(move)
    child.halfmove_clock = parent.halfmove_clock + 1 if is_reversible else 0
    child.reversible_plies = parent.reversible_plies + 1 if is_reversible else 0
    if kind == PAWN and origin ^ target == 16:
        allow_en_passant(child, (origin + target) >> 1)
    find_checks_and_pins(child)


@kernel
def play_null_move(child: Position, parent: Position) -> None:
    """Not in check. What follows a pass repeats nothing from before it."""
    pass_turn(child, parent)
    child.reversible_plies = 0
    find_checks_and_pins(child)


@inline
def play_move_or_pass(child: Position, parent: Position, move: Move) -> None:
    if move:
        play_move(child, parent, move)
    else:
        play_null_move(child, parent)


@inline
def likely_key_after(pos: Position, move: Move) -> Key:
    """Right for ordinary moves and passes, which is enough to prefetch by."""
    if not move:
        return pos.key ^ BLACK_TO_MOVE_KEY
    piece = moved_piece(pos, move)
    target = target_of(move)
    moved = PIECE_KEYS[piece][origin_of(move)] ^ PIECE_KEYS[piece][target]
    return pos.key ^ BLACK_TO_MOVE_KEY ^ moved ^ PIECE_KEYS[pos.board[target]][target]
