"""What the search has learnt so far about moves, and about its own evaluation."""

from typing import Final

from ..board.bitboards import has_square
from ..board.moves import PATHS, Move, origin_of, path_of, target_of
from ..board.position import Position, captured_kind, moved_piece
from ..board.types import COLOURS, KINDS, PIECES, SQUARES
from ..dialect import I16, Array, Int, array, inline, struct, tail
from ..intrinsics import divide

HISTORY_LIMIT: Final[Int] = 16_384
# A piece and the square that it lands on. 0 stands for no move.
ARRIVALS: Final[Int] = PIECES * SQUARES
CORRECTION_SLOTS: Final[Int] = 1 << 12


@struct
class History:
    # By whether the move's origin and target are attacked.
    quiet = array(I16, COLOURS, 4, PATHS)
    noisy = array(I16, ARRIVALS, KINDS)
    # By an earlier move, and then by the move itself.
    continuation = array(I16, ARRIVALS, ARRIVALS)

    # How far searches have ended from the static evaluation, by the side to move and then by:
    by_pawns = array(I16, COLOURS, CORRECTION_SLOTS)
    by_officers = array(I16, COLOURS, COLOURS, CORRECTION_SLOTS)
    by_last_moves = array(I16, COLOURS, CORRECTION_SLOTS)


@inline
def nudge(counter: Array[I16], bonus: Int) -> None:
    """The pull back towards zero grows with the counter, which keeps it within the limit."""
    step = max(-HISTORY_LIMIT, min(bonus, HISTORY_LIMIT))
    counter[0] += step - divide(counter[0] * abs(step), HISTORY_LIMIT)


@inline
def arrival_of(pos: Position, move: Move) -> Int:
    return moved_piece(pos, move) * SQUARES + target_of(move)


@inline
def quiet_counter(history: History, pos: Position, move: Move) -> Array[I16]:
    danger = 2 * has_square(pos.threats, origin_of(move)) + has_square(pos.threats, target_of(move))
    return tail(history.quiet[pos.side][danger], path_of(move))


@inline
def noisy_counter(history: History, pos: Position, move: Move) -> Array[I16]:
    return tail(history.noisy[arrival_of(pos, move)], captured_kind(pos, move))
