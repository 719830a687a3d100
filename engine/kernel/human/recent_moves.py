"""The last moves of the game, as bytes. A move that is not known is all zeros."""

from typing import Final

from ..dialect import U8, Array, Int, inline, tail

RECENT_MOVES: Final[Int] = 4

# The fields of a move. After castling, the target is the square on which the king stands.
RECENT_FROM: Final[Int] = 0
RECENT_TO: Final[Int] = 1
RECENT_MOVED: Final[Int] = 2
RECENT_CAPTURED: Final[Int] = 3
RECENT_FIELDS: Final[Int] = 4


@inline
def recent_move(recent: Array[U8], age: Int) -> Array[U8]:
    """Age 0 is the opponent's last move, age 1 our own, and so on."""
    return tail(recent, age * RECENT_FIELDS)
