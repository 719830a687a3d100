"""Horde: White has up to 36 pieces and no king, and loses once all of them are captured."""

from typing import Final

from ..board.bitboards import ALL_SQUARES, RANK_1, has_square
from ..board.checks import attacks_without_kings, find_checks_and_pins, standard_threats
from ..board.legality import is_legal_in_standard, is_pseudo_legal
from ..board.make_move import allow_en_passant, apply_move, passed_square
from ..board.movegen import add_legal_moves, moves_without_kings
from ..board.moves import Move, from_square
from ..board.position import Position, non_pawns_of, occupied_squares, pieces_of
from ..board.special_moves import en_passant_capturers, pawns_attacking
from ..board.types import BLACK, KING, LOST, UNDECIDED, WHITE, WON, Bitboard, Outcome
from ..dialect import Array, Int, inline
from ..intrinsics import popcount

# A horde of more pawns than this rarely runs out of harmless moves.
HORDE_ZUGZWANG_PAWNS: Final[Int] = 10


@inline
def find_horde_checks(pos: Position) -> None:
    if pos.side == BLACK:
        find_checks_and_pins(pos)
    else:
        pos.checkers = pos.pinned = 0


@inline
def horde_threats(pos: Position) -> Bitboard:
    if pos.side == WHITE:
        return standard_threats(pos)
    return attacks_without_kings(pos, WHITE, occupied_squares(pos) ^ pieces_of(pos, BLACK, KING))


@inline
def horde_moves(pos: Position, moves: Array[Move], wanted: Int) -> Int:
    if pos.side == WHITE:
        return moves_without_kings(pos, moves, WHITE, ALL_SQUARES, wanted)
    return add_legal_moves(pos, moves, 0, BLACK, wanted)


@inline
def is_legal_in_horde(pos: Position, move: Move) -> bool:
    return is_pseudo_legal(pos, move) if pos.side == WHITE else is_legal_in_standard(pos, move)


@inline
def make_horde_move(child: Position, parent: Position, move: Move) -> None:
    """A pawn that goes two squares from the first rank cannot be taken en passant."""
    apply_move(child, parent, move)
    passed = passed_square(parent, move)
    if not passed or has_square(RANK_1, from_square(move)) or not pawns_attacking(child, passed):
        return
    if child.side == WHITE or en_passant_capturers(child, passed):
        allow_en_passant(child, passed)


@inline
def horde_outcome(pos: Position) -> Outcome:
    if pos.by_colour[WHITE]:
        return UNDECIDED
    return LOST if pos.side == WHITE else WON


@inline
def has_spare_moves_in_horde(pos: Position) -> bool:
    return (
        non_pawns_of(pos, pos.side) != 0 or popcount(pos.by_colour[pos.side]) > HORDE_ZUGZWANG_PAWNS
    )
