"""Crazyhouse: a captured piece goes into the capturer's pocket, to be dropped as a later move."""

from ..board.bitboards import BACK_RANKS, has_square
from ..board.legality import is_legal_in_standard
from ..board.make_move import make_standard_move, switch_side
from ..board.movegen import WANT_QUIET, add_moves, check_mask, standard_moves
from ..board.moves import (
    DROP,
    Move,
    dropped_type,
    from_square,
    is_drop,
    is_noisy,
    promotion_of,
    to_square,
)
from ..board.position import (
    Position,
    captured_type,
    count_of,
    decrement_counter,
    increment_counter,
    king_square,
    moved_piece,
    occupied_squares,
    put_piece,
    toggle_promoted,
)
from ..board.types import CRAZYHOUSE_REPETITION_PLIES, KING, PAWN, QUEEN, Bitboard, PieceType
from ..dialect import Array, Int, inline


@inline
def drop_squares(pos: Position, piece_type: PieceType) -> Bitboard:
    if not count_of(pos, pos.side, piece_type):
        return 0
    allowed = check_mask(pos, king_square(pos, pos.side)) & ~occupied_squares(pos)
    return allowed & ~BACK_RANKS if piece_type == PAWN else allowed


@inline
def crazyhouse_moves(pos: Position, moves: Array[Move], wanted: Int) -> Int:
    count = standard_moves(pos, moves, wanted)
    if wanted & WANT_QUIET:
        for piece_type in range(PAWN, KING):
            count = add_moves(moves, count, piece_type, drop_squares(pos, piece_type), DROP)
    return count


@inline
def add_drops_to(pos: Position, moves: Array[Move], count: Int, targets: Array[Bitboard]) -> Int:
    for piece_type in range(PAWN, KING):
        allowed = drop_squares(pos, piece_type) & targets[piece_type]
        count = add_moves(moves, count, piece_type, allowed, DROP)
    return count


@inline
def is_legal_in_crazyhouse(pos: Position, move: Move) -> bool:
    if not is_drop(move):
        return is_legal_in_standard(pos, move)
    piece_type = dropped_type(move)
    return PAWN <= piece_type <= QUEEN and has_square(
        drop_squares(pos, piece_type), to_square(move)
    )


@inline
def pocket_the_victim(child: Position, parent: Position, move: Move) -> None:
    target = to_square(move)
    if has_square(parent.promoted, target):
        toggle_promoted(child, target)
        increment_counter(child, parent.side, PAWN)
    elif captured_type(parent, move):
        increment_counter(child, parent.side, captured_type(parent, move))


@inline
def make_crazyhouse_move(child: Position, parent: Position, move: Move) -> None:
    target = to_square(move)
    if is_drop(move):
        switch_side(child, parent)
        put_piece(child, moved_piece(parent, move), target)
        decrement_counter(child, parent.side, dropped_type(move))
    else:
        make_standard_move(child, parent, move)
        if is_noisy(move):
            pocket_the_victim(child, parent, move)
        if has_square(parent.promoted, from_square(move)):
            toggle_promoted(child, from_square(move))
            toggle_promoted(child, target)
        elif promotion_of(move):
            toggle_promoted(child, target)
    # There is no fifty-move rule.
    child.halfmove_clock = 0
    child.reversible_plies = min(parent.reversible_plies + 1, CRAZYHOUSE_REPETITION_PLIES)
