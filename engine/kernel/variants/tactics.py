"""What the search may assume in the variant that this build plays, and which moves it must try.

A forcing move is a quiet one that advances the variant's own goal, such as a check in Three-check.
The search treats it much like a capture, since the static eval cannot be trusted to foresee it.
"""

from typing import Final

from ..board.checks import squares_attacking
from ..board.movegen import add_quiet_moves_to
from ..board.moves import Move, promotion_of
from ..board.position import Position, captured_type, king_square, non_pawns_of, occupied_squares
from ..board.see import SEE_VALUES, see_ge
from ..board.types import KING, PAWN, PIECE_TYPES, Bitboard, Score
from ..board.variant import (
    ANTICHESS,
    ATOMIC,
    CRAZYHOUSE,
    HORDE,
    KING_OF_THE_HILL,
    RACING_KINGS,
    STANDARD,
    THREE_CHECK,
    VARIANT,
)
from ..dialect import Array, Int, inline, kernel, tail
from .atomic import explosion_gain, find_squares_that_threaten_explosion
from .crazyhouse import add_drops_to
from .horde import has_spare_moves_in_horde
from .king_of_the_hill import steps_up_the_hill
from .racing_kings import kings_at_goal, remove_checks, steps_towards_the_goal
from .three_check import check_value

HAS_FORCING_MOVES: Final[bool] = VARIANT not in (STANDARD, ANTICHESS, HORDE)


@inline
def is_forced(pos: Position) -> bool:
    """Return whether the side to move is in check, or has another duty that it cannot put off.

    It can then neither stand pat nor pass, and the position has no static eval.
    """
    if VARIANT == ANTICHESS:
        return pos.must_capture
    if VARIANT == RACING_KINGS:
        return kings_at_goal(pos) != 0
    return pos.checkers != 0


@inline
def has_spare_moves(pos: Position) -> bool:
    """Return whether zugzwang is unlikely. With only king and pawns it is common."""
    if VARIANT == ANTICHESS:
        return False
    if VARIANT == HORDE:
        return has_spare_moves_in_horde(pos)
    return VARIANT == CRAZYHOUSE or non_pawns_of(pos, pos.side) != 0


@inline
def immediate_gain(pos: Position, noisy: Move) -> Score:
    """Return the material that the move wins before any reply."""
    if VARIANT == ANTICHESS:
        return 0
    if VARIANT == ATOMIC:
        return explosion_gain(pos, noisy)
    return SEE_VALUES[captured_type(pos, noisy)] + SEE_VALUES[promotion_of(noisy)]


@inline
def gains_at_least(pos: Position, move: Move, threshold: Score) -> bool:
    """This is the static exchange evaluation, in the variants where exchanges mean something."""
    if VARIANT in (ANTICHESS, ATOMIC):
        return immediate_gain(pos, move) >= threshold
    if VARIANT == THREE_CHECK:
        return see_ge(pos, move, threshold - check_value(pos, move))
    return see_ge(pos, move, threshold)


@kernel
def add_forcing_moves(
    pos: Position, moves: Array[Move], count: Int, targets: Array[Bitboard]
) -> Int:
    """Add the forcing moves, and set `targets` to the squares that they go to, by piece type."""
    occupied = occupied_squares(pos)
    for piece_type in range(PIECE_TYPES):
        targets[piece_type] = 0
    if is_forced(pos):
        return count
    if VARIANT == ATOMIC:
        find_squares_that_threaten_explosion(pos, targets)
    elif VARIANT == KING_OF_THE_HILL:
        targets[KING] = steps_up_the_hill(pos)
    elif VARIANT == RACING_KINGS:
        targets[KING] = steps_towards_the_goal(pos)
    else:
        king = king_square(pos, pos.side ^ 1)
        for piece_type in range(PAWN, KING):
            targets[piece_type] = squares_attacking(king, pos.side, piece_type, occupied)
    for piece_type in range(PAWN, PIECE_TYPES):
        targets[piece_type] &= ~occupied

    total = add_quiet_moves_to(pos, moves, count, targets)
    if VARIANT == CRAZYHOUSE:
        return add_drops_to(pos, moves, total, targets)
    if VARIANT == RACING_KINGS:
        return count + remove_checks(pos, tail(moves, count), total - count)
    return total
