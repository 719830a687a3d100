"""Lists a position's features, by the same functions that the engine's accumulator uses."""

from engine.kernel.board.position import Position, occupied_squares
from engine.kernel.board.types import Colour
from engine.kernel.board.variant import HAS_COUNTERS, STANDARD, VARIANT
from engine.kernel.dialect import U8, Array, Int, inline, squares
from engine.kernel.nnue.architecture import FEATURES
from engine.kernel.nnue.features import counter_feature, king_bucket, orientation_of, piece_feature


@inline
def append_features(
    features: Array[Int], count: Int, pos: Position, perspective: Colour, king_buckets: Array[U8]
) -> Int:
    """Append one perspective's features at index `count`, and return the new count."""
    orientation = orientation_of(pos, perspective)
    first = FEATURES * king_bucket(king_buckets, pos, perspective) if VARIANT == STANDARD else 0
    for square in squares(occupied_squares(pos)):
        features[count] = first + piece_feature(pos.board[square], square, orientation)
        count += 1
    if HAS_COUNTERS:
        for index in squares(pos.counters):
            features[count] = counter_feature(index, orientation)
            count += 1
    return count
