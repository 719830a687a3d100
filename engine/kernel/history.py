"""What the search has learnt so far about moves, and about its own evaluation."""

from typing import Final

from .dialect import I16, Array, Int, array, inline, struct, tail
from .intrinsics import divide
from .moves import PATHS, Move, path_of
from .position import Position
from .types import COLOURS

HISTORY_LIMIT: Final[Int] = 16_384
# A piece and the square that it lands on. 0 stands for no move.


@struct
class History:
    quiet = array(I16, COLOURS, PATHS)


@inline
def nudge(counter: Array[I16], bonus: Int) -> None:
    """The pull back towards zero grows with the counter, which keeps it within the limit."""
    step = max(-HISTORY_LIMIT, min(bonus, HISTORY_LIMIT))
    counter[0] += step - divide(counter[0] * abs(step), HISTORY_LIMIT)


@inline
def quiet_counter(history: History, pos: Position, move: Move) -> Array[I16]:
    return tail(history.quiet[pos.side], path_of(move))
