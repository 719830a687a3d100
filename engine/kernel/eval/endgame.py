"""Endings that are known, and how winnable the others are."""

from typing import Final

from ..board.attacks import DISTANCE
from ..board.bitboards import FILE_A, FILE_H, LIGHT_SQUARES, QUEENSIDE, bit, has_several, has_square
from ..board.position import (
    Position,
    king_square,
    occupied_squares,
    officers_of,
    pieces_of,
    straight_sliders,
)
from ..board.types import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Colour,
    file_of,
    rank_of,
    seen_by,
)
from ..dialect import Int, inline, kernel
from ..intrinsics import lowest_square, popcount
from .kpk import lone_pawn_wins
from .terms import (
    BARE_KING,
    BARE_KING_APPROACH,
    BARE_KING_CORNER,
    BARE_KING_EDGE,
    FEW_PAWNS,
    FULLY_WINNABLE,
    KING_AND_PAWN_DRAW,
    KING_AND_PAWN_WIN,
    NO_MATING_FORCE,
    NO_PAWNS,
    OPPOSITE_BISHOPS,
    WRONG_ROOK_PAWN,
    Weight,
)
from .trace import Tally, credit

MOST_FEW_PAWNS: Final[Int] = 5


@inline
def has_bare_king(pos: Position, colour: Colour) -> bool:
    return not has_several(pos.colours[colour])


@inline
def is_king_and_pawn_ending(pos: Position) -> bool:
    return pos.kinds[PAWN] != 0 and popcount(occupied_squares(pos)) == 3


@inline
def officers_can_mate(pos: Position, us: Colour) -> bool:
    """By force, against a bare king."""
    bishops = pieces_of(pos, us, BISHOP)
    knights = popcount(pieces_of(pos, us, KNIGHT))
    if straight_sliders(pos) & pos.colours[us] or knights > 2 or (knights and bishops):
        return True
    return bishops & LIGHT_SQUARES != 0 and bishops & ~LIGHT_SQUARES != 0


@inline
def force_of(pos: Position, us: Colour) -> Int:
    """The officers, in pawns by the old count."""
    minors = popcount(pos.colours[us] & (pos.kinds[KNIGHT] | pos.kinds[BISHOP]))
    return (
        3 * minors
        + 5 * popcount(pieces_of(pos, us, ROOK))
        + 9 * popcount(pieces_of(pos, us, QUEEN))
    )


@inline
def assess_bare_king_hunt(tally: Tally, pos: Position, us: Colour) -> None:
    """For when their king is bare."""
    if is_king_and_pawn_ending(pos):
        credit(tally, us, KING_AND_PAWN_WIN, lone_pawn_wins(pos, us), pos.kinds[PAWN])
    if not officers_can_mate(pos, us):
        return
    hunter = tally.kings[us]
    prey = tally.kings[us ^ 1]
    file = file_of(prey)
    rank = rank_of(prey)
    gap = abs(file - file_of(hunter)) + abs(rank - rank_of(hunter))
    credit(tally, us, BARE_KING, 1, bit(prey))
    credit(tally, us, BARE_KING_APPROACH, 14 - gap, pos.kinds[KING])
    credit(tally, us, BARE_KING_EDGE, 6 - min(file, 7 - file) - min(rank, 7 - rank), bit(prey))
    if force_of(pos, us) == 6 and pos.kinds[KNIGHT] and not pos.kinds[PAWN]:
        # Bishop and knight mate only in a corner of the bishop's colour.
        on_light = pos.kinds[BISHOP] & LIGHT_SQUARES
        from_wrong_diagonal = abs(file - rank) if on_light else abs(7 - file - rank)
        credit(tally, us, BARE_KING_CORNER, from_wrong_diagonal, bit(prey))
        knight = lowest_square(pos.kinds[KNIGHT])
        credit(tally, us, BARE_KING_APPROACH, 7 - DISTANCE[knight][prey], bit(knight))


@inline
def has_wrong_rook_pawn(pos: Position, us: Colour) -> bool:
    """Nothing but pawns on one rook's file, and no bishop to drive their king from its corner."""
    pawns = pieces_of(pos, us, PAWN)
    if pawns & ~FILE_A and pawns & ~FILE_H:
        return False
    corner = seen_by(us, 56 + file_of(lowest_square(pawns)))
    wrong_colour = ~LIGHT_SQUARES if has_square(LIGHT_SQUARES, corner) else LIGHT_SQUARES
    if officers_of(pos, us) & ~(pos.kinds[BISHOP] & wrong_colour):
        return False
    return DISTANCE[king_square(pos, us ^ 1)][corner] <= 1


@inline
def has_opposite_bishops(pos: Position) -> bool:
    bishops = pos.kinds[BISHOP]
    if popcount(bishops) != 2 or popcount(bishops & LIGHT_SQUARES) != 1:
        return False
    return popcount(bishops & pos.colours[WHITE]) == 1


@kernel
def drawishness(pos: Position, leader: Colour) -> Weight:
    """The weight that says how much of this side's advantage cannot be turned into a win."""
    pawns = pieces_of(pos, leader, PAWN)
    if not pawns:
        if not officers_can_mate(pos, leader):
            return NO_MATING_FORCE
        if force_of(pos, leader) - force_of(pos, leader ^ 1) <= 3:
            return NO_PAWNS + (force_of(pos, leader) > 6)
        return FULLY_WINNABLE
    if is_king_and_pawn_ending(pos):
        return FULLY_WINNABLE if lone_pawn_wins(pos, leader) else KING_AND_PAWN_DRAW
    if has_wrong_rook_pawn(pos, leader):
        return WRONG_ROOK_PAWN
    if force_of(pos, leader) - force_of(pos, leader ^ 1) > 3 or not officers_of(pos, leader ^ 1):
        return FULLY_WINNABLE
    if has_opposite_bishops(pos):
        if force_of(pos, leader) + force_of(pos, leader ^ 1) > 6:
            return OPPOSITE_BISHOPS + 3
        extra_pawns = 2 * popcount(pawns) - popcount(pos.kinds[PAWN])
        return OPPOSITE_BISHOPS + max(0, min(extra_pawns - 1, 2))
    if popcount(pawns) > MOST_FEW_PAWNS:
        return FULLY_WINNABLE
    on_both_wings = pos.kinds[PAWN] & QUEENSIDE != 0 and pos.kinds[PAWN] & ~QUEENSIDE != 0
    return FEW_PAWNS + on_both_wings * MOST_FEW_PAWNS + popcount(pawns) - 1
