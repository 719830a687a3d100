"""Pointers to a network's arrays, whose shapes `engine.eval.network_format` gives."""

from ..board.variant import STANDARD, VARIANT
from ..dialect import I8, I16, U8, Array, Int, inline, struct
from .architecture import BLOCK, MAX_WIDTH


@struct
class Parameters:
    width: Int
    is_layered: bool
    input_biases: Array[I16]

    # Those of a single-layer network.
    input_weights: Array[I16]
    output_weights: Array[I16]
    output_biases: Array[I16]

    # Those of a layered one. It has many more input weights, and 8 bits halve their share of the
    # processor's caches.
    king_buckets: Array[U8]
    narrow_input_weights: Array[I8]
    first_weights: Array[I8]
    first_biases: Array[Int]
    second_weights: Array[I8]
    second_biases: Array[Int]
    final_weights: Array[Int]
    final_biases: Array[Int]
    centipawns_per_unit: Int


@inline
def is_layered(parameters: Parameters) -> bool:
    return VARIANT == STANDARD and parameters.is_layered


@inline
def aligned_width(parameters: Parameters) -> Int:
    """Return the width, masked to tell the compiler that it is small and has no remainder."""
    return parameters.width & (2 * MAX_WIDTH - BLOCK)
