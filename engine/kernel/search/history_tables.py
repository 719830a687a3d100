"""The history arrays, and the formula by which they are all updated."""

from typing import Final

from ..board.bitboards import has_square
from ..board.moves import FROM_TO_COUNT, Move, from_square, from_to, is_drop, to_square
from ..board.position import Position, captured_type, moved_piece
from ..board.types import COLOURS, PIECE_TYPES, PIECES, SQUARES
from ..board.variant import CRAZYHOUSE, VARIANT
from ..dialect import I16, Array, Int, array, inline, kernel, struct, tail
from ..intrinsics import divide

HISTORY_LIMIT: Final[Int] = 16_384
# A `piece_to` index combines a piece and the square that it moves to. 0 stands for no move.
PIECE_TO_COUNT: Final[Int] = PIECES * SQUARES
DANGER_KINDS: Final[Int] = 6 if VARIANT == CRAZYHOUSE else 4
CORRECTION_BITS: Final[Int] = 13
CORRECTION_SLOTS: Final[Int] = 1 << CORRECTION_BITS


@struct
class History:
    """Each thread has its own, so that the threads search different moves first."""

    # Butterfly history: by side, by whether the from and to squares are attacked, and by move. A
    # drop has no from square, so drops have two more tables.
    quiet = array(I16, COLOURS, DANGER_KINDS, FROM_TO_COUNT)
    # Capture history: by `piece_to` and the captured type. It also serves promotions.
    capture = array(I16, PIECE_TO_COUNT, PIECE_TYPES)
    # Continuation history: by an earlier move's `piece_to`, and then by this move's.
    continuation = array(I16, PIECE_TO_COUNT, PIECE_TO_COUNT)


@struct
class Corrections:
    """The correction histories: by the side to move, and then by a key.

    All threads share them without locks, since a lost update does no harm.
    """

    pawns = array(I16, COLOURS, CORRECTION_SLOTS)
    non_pawns = array(I16, COLOURS, COLOURS, CORRECTION_SLOTS)
    minors = array(I16, COLOURS, CORRECTION_SLOTS)
    continuation = array(I16, COLOURS, CORRECTION_SLOTS)


@inline
def update_history(entry: Array[I16], bonus: Int) -> None:
    """Apply history gravity: entry += bonus - entry * |bonus| / HISTORY_LIMIT."""
    step = max(-HISTORY_LIMIT, min(bonus, HISTORY_LIMIT))
    entry[0] += step - divide(entry[0] * abs(step), HISTORY_LIMIT)


@kernel
def age_quiet_history(history: History) -> None:
    """Take a quarter off each entry, since it was learnt for an earlier root."""
    for side in range(COLOURS):
        for danger in range(DANGER_KINDS):
            entries = history.quiet[side][danger]
            for index in range(FROM_TO_COUNT):
                entries[index] -= entries[index] >> 2


@inline
def piece_to(pos: Position, move: Move) -> Int:
    return moved_piece(pos, move) * SQUARES + to_square(move)


@inline
def quiet_history_entry(history: History, pos: Position, move: Move) -> Array[I16]:
    origin_danger: Int = 2 if is_drop(move) else has_square(pos.threats, from_square(move))
    danger = 2 * origin_danger + has_square(pos.threats, to_square(move))
    return tail(history.quiet[pos.side][danger], from_to(move))


@inline
def capture_history_entry(history: History, pos: Position, move: Move) -> Array[I16]:
    return tail(history.capture[piece_to(pos, move)], captured_type(pos, move))
