"""Known endings, the mop-up evaluation against a bare king, and the scaling of drawish endings."""

from typing import Final

from ..board.attacks import DISTANCE
from ..board.bitboards import FILE_A, FILE_H, LIGHT_SQUARES, QUEENSIDE, bit, has_several, has_square
from ..board.position import (
    Position,
    king_square,
    non_pawns_of,
    occupied_squares,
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
    relative_square,
)
from ..dialect import Int, inline, kernel
from ..intrinsics import lowest_square, popcount
from .kpk import probe_kpk
from .terms import (
    BARE_KING,
    BARE_KING_APPROACH,
    BARE_KING_CORNER,
    BARE_KING_EDGE,
    FEW_PAWNS,
    KING_AND_PAWN_DRAW,
    KING_AND_PAWN_WIN,
    NO_MATING_FORCE,
    NO_PAWNS,
    NO_SCALING,
    OPPOSITE_BISHOPS,
    WRONG_ROOK_PAWN,
    Weight,
)
from .trace import EvalInfo, add_term

MAX_FEW_PAWNS: Final[Int] = 5


@inline
def has_bare_king(pos: Position, colour: Colour) -> bool:
    return not has_several(pos.by_colour[colour])


@inline
def is_kpk(pos: Position) -> bool:
    return pos.by_type[PAWN] != 0 and popcount(occupied_squares(pos)) == 3


@inline
def has_mating_material(pos: Position, us: Colour) -> bool:
    """Return whether the non-pawn pieces can force mate against a bare king."""
    bishops = pieces_of(pos, us, BISHOP)
    knights = popcount(pieces_of(pos, us, KNIGHT))
    if straight_sliders(pos) & pos.by_colour[us] or knights > 2 or (knights and bishops):
        return True
    return bishops & LIGHT_SQUARES != 0 and bishops & ~LIGHT_SQUARES != 0


@inline
def non_pawn_material(pos: Position, us: Colour) -> Int:
    """Return the value of the non-pawn pieces in pawns, counting 3, 3, 5 and 9."""
    minors = popcount(pos.by_colour[us] & (pos.by_type[KNIGHT] | pos.by_type[BISHOP]))
    return (
        3 * minors
        + 5 * popcount(pieces_of(pos, us, ROOK))
        + 9 * popcount(pieces_of(pos, us, QUEEN))
    )


@inline
def evaluate_mop_up(info: EvalInfo, pos: Position, us: Colour) -> None:
    """Reward driving their bare king to the edge, and bringing our king close to it."""
    if is_kpk(pos):
        add_term(info, us, KING_AND_PAWN_WIN, probe_kpk(pos, us), pos.by_type[PAWN])
    if not has_mating_material(pos, us):
        return
    strong_king = info.kings[us]
    weak_king = info.kings[us ^ 1]
    file = file_of(weak_king)
    rank = rank_of(weak_king)
    gap = abs(file - file_of(strong_king)) + abs(rank - rank_of(strong_king))
    add_term(info, us, BARE_KING, 1, bit(weak_king))
    add_term(info, us, BARE_KING_APPROACH, 14 - gap, pos.by_type[KING])
    add_term(
        info, us, BARE_KING_EDGE, 6 - min(file, 7 - file) - min(rank, 7 - rank), bit(weak_king)
    )
    if non_pawn_material(pos, us) == 6 and pos.by_type[KNIGHT] and not pos.by_type[PAWN]:
        # Bishop and knight mate only in a corner of the bishop's colour.
        on_light = pos.by_type[BISHOP] & LIGHT_SQUARES
        from_wrong_diagonal = abs(file - rank) if on_light else abs(7 - file - rank)
        add_term(info, us, BARE_KING_CORNER, from_wrong_diagonal, bit(weak_king))
        knight = lowest_square(pos.by_type[KNIGHT])
        add_term(info, us, BARE_KING_APPROACH, 7 - DISTANCE[knight][weak_king], bit(knight))


@inline
def has_wrong_rook_pawn(pos: Position, us: Colour) -> bool:
    """Return whether we have only rook's pawns, whose corner their king holds for good."""
    pawns = pieces_of(pos, us, PAWN)
    if pawns & ~FILE_A and pawns & ~FILE_H:
        return False
    corner = relative_square(us, 56 + file_of(lowest_square(pawns)))
    wrong_colour = ~LIGHT_SQUARES if has_square(LIGHT_SQUARES, corner) else LIGHT_SQUARES
    if non_pawns_of(pos, us) & ~(pos.by_type[BISHOP] & wrong_colour):
        return False
    return DISTANCE[king_square(pos, us ^ 1)][corner] <= 1


@inline
def has_opposite_bishops(pos: Position) -> bool:
    bishops = pos.by_type[BISHOP]
    if popcount(bishops) != 2 or popcount(bishops & LIGHT_SQUARES) != 1:
        return False
    return popcount(bishops & pos.by_colour[WHITE]) == 1


@kernel
def scaling_weight(pos: Position, leader: Colour) -> Weight:
    """Return the weight that gives the 128ths of the leader's advantage to take away."""
    pawns = pieces_of(pos, leader, PAWN)
    if not pawns:
        if not has_mating_material(pos, leader):
            return NO_MATING_FORCE
        if non_pawn_material(pos, leader) - non_pawn_material(pos, leader ^ 1) <= 3:
            return NO_PAWNS + (non_pawn_material(pos, leader) > 6)
        return NO_SCALING
    if is_kpk(pos):
        return NO_SCALING if probe_kpk(pos, leader) else KING_AND_PAWN_DRAW
    if has_wrong_rook_pawn(pos, leader):
        return WRONG_ROOK_PAWN
    if non_pawn_material(pos, leader) - non_pawn_material(pos, leader ^ 1) > 3 or not non_pawns_of(
        pos, leader ^ 1
    ):
        return NO_SCALING
    if has_opposite_bishops(pos):
        if non_pawn_material(pos, leader) + non_pawn_material(pos, leader ^ 1) > 6:
            return OPPOSITE_BISHOPS + 3
        extra_pawns = 2 * popcount(pawns) - popcount(pos.by_type[PAWN])
        return OPPOSITE_BISHOPS + max(0, min(extra_pawns - 1, 2))
    if popcount(pawns) > MAX_FEW_PAWNS:
        return NO_SCALING
    on_both_wings = pos.by_type[PAWN] & QUEENSIDE != 0 and pos.by_type[PAWN] & ~QUEENSIDE != 0
    return FEW_PAWNS + on_both_wings * MAX_FEW_PAWNS + popcount(pawns) - 1
