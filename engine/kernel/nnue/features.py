"""How a position chooses the NNUE's inputs and its buckets. The trainer runs this code too."""

from typing import Final

from ..board.bitboards import QUEENSIDE
from ..board.counters import COUNTER_BITS, COUNTER_BITS_PER_SIDE
from ..board.position import Position, king_square, occupied_squares, pieces_of
from ..board.types import (
    BLACK,
    KING,
    PAWN,
    Colour,
    Piece,
    Square,
    colour_of,
    file_of,
    rank_of,
    type_of,
)
from ..board.variant import HAS_COUNTERS, HORDE, RACING_KINGS, VARIANT
from ..dialect import U8, Array, Int, inline
from ..intrinsics import divide, popcount
from .architecture import BLACK_ORIENTATION, FEATURES, MIRRORED_ORIENTATION, SWAPPED_ORIENTATION

INPUTS: Final[Int] = FEATURES + COUNTER_BITS * HAS_COUNTERS


@inline
def orientation_of(pos: Position, perspective: Colour) -> Int:
    """Return the mask that turns a feature, as White numbers it, into this perspective's.

    The horde has no king, and so goes by Black's. In Racing Kings both sides move up the board.
    """
    king = pieces_of(pos, BLACK if VARIANT == HORDE else perspective, KING)
    mirror = 0 if king & QUEENSIDE else MIRRORED_ORIENTATION
    for_black = SWAPPED_ORIENTATION if VARIANT == RACING_KINGS else BLACK_ORIENTATION
    return mirror ^ (for_black if perspective == BLACK else 0)


@inline
def king_bucket(king_buckets: Array[U8], pos: Position, perspective: Colour) -> Int:
    """The table has an entry for each square of the queenside, rank after rank."""
    king = (king_square(pos, perspective) ^ orientation_of(pos, perspective)) & 63
    return king_buckets[4 * rank_of(king) + file_of(king)]


@inline
def piece_feature(piece: Piece, square: Square, orientation: Int) -> Int:
    return (128 * (type_of(piece) - PAWN) + 64 * colour_of(piece) + square) ^ orientation


@inline
def counter_feature(index: Int, orientation: Int) -> Int:
    """Each perspective has its own counters first."""
    return FEATURES + (index ^ (COUNTER_BITS_PER_SIDE if orientation & SWAPPED_ORIENTATION else 0))


@inline
def output_bucket(pos: Position) -> Int:
    """The bucket goes by the number of pieces, which is at most 32, or 52 in Horde.

    Racing Kings has at most 16. Its rules differ by colour, which the features do not show.
    """
    others = popcount(occupied_squares(pos)) - 1
    if VARIANT == RACING_KINGS:
        return 2 * (others >> 2) + pos.side
    return divide(others, 7) if VARIANT == HORDE else others >> 2
