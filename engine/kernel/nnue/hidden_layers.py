"""From the accumulators to the score, in a layered network.

Each accumulator's two halves are clipped and multiplied in pairs. The products feed 16 units, those
feed 32, and those the score. The last of the 16 is also added straight to the score, since clipped
units cannot follow a large lead.
"""

from typing import Final

from ..board.types import Score
from ..dialect import I8, I16, U8, Array, Int, array, cast, inline, kernel, squares, tail
from ..intrinsics import add_group, nonzero_groups
from .architecture import (
    ACTIVATION_BITS,
    BLOCK,
    FINAL_WEIGHT_BITS,
    FIRST_UNITS,
    FULL_ACTIVATION,
    GROUP,
    MAX_ACTIVE_SUM,
    MAX_WIDTH,
    SECOND_UNITS,
    SUM_BITS,
    WEIGHT_BITS,
)
from .parameters import Parameters, aligned_width

# `nonzero_groups` looks at this many inputs.
SPAN: Final[Int] = 64 * GROUP
# The output is clamped to 128 units, so that it cannot overflow when it is scaled.
MAX_UNSCALED_OUTPUT: Final[Int] = 1 << SUM_BITS + 7


@inline
def clipped(value: I16) -> I16:
    return min(max(value, cast(I16, 0)), cast(I16, FULL_ACTIVATION))


@inline
def multiply_pairs(products: Array[U8], accumulator: Array[I16], count: Int) -> None:
    partners = tail(accumulator, count)
    for unit in range(count):
        product: I16 = clipped(accumulator[unit]) * clipped(partners[unit])
        products[unit] = product >> ACTIVATION_BITS


@inline
def add_sparse_inputs(sums: Array[Int], inputs: Array[U8], count: Int, weights: Array[I8]) -> None:
    """Add to 16 sums. Most inputs are 0, so only the groups that have another are multiplied.

    The inputs must be padded with zeros to a whole number of spans.
    """
    for start in range(0, count, SPAN):
        span = tail(inputs, start)
        rows = tail(weights, start * FIRST_UNITS)
        for group in squares(nonzero_groups(span)):
            add_group(sums, tail(span, group * GROUP), tail(rows, group * GROUP * FIRST_UNITS))


@inline
def activate_first_layer(activations: Array[U8], sums: Array[Int]) -> None:
    """Write the squares of the 16 sums, and then the sums themselves. Both are clipped."""
    for unit in range(FIRST_UNITS):
        bounded = max(-MAX_ACTIVE_SUM, min(sums[unit], MAX_ACTIVE_SUM))
        activations[unit] = bounded * bounded >> SUM_BITS + WEIGHT_BITS
        activations[FIRST_UNITS + unit] = max(bounded, 0) >> WEIGHT_BITS


@inline
def add_second_layer(sums: Array[Int], activations: Array[U8], weights: Array[I8]) -> None:
    for start in range(0, 2 * FIRST_UNITS, GROUP):
        for unit in range(0, SECOND_UNITS, FIRST_UNITS):
            row = tail(weights, start * SECOND_UNITS + unit * GROUP)
            add_group(tail(sums, unit), tail(activations, start), row)


@kernel
def layered_output(
    parameters: Parameters, ours: Array[I16], theirs: Array[I16], bucket: Int
) -> Score:
    products = array(U8, MAX_WIDTH + BLOCK)
    first = array(Int, FIRST_UNITS)
    activations = array(U8, 2 * FIRST_UNITS)
    second = array(Int, SECOND_UNITS)
    width = aligned_width(parameters)
    multiply_pairs(products, ours, width >> 1)
    multiply_pairs(tail(products, width >> 1), theirs, width >> 1)
    if width & BLOCK:
        padding = tail(products, width)
        for unit in range(BLOCK):
            padding[unit] = 0

    # The sums start at 0 and get their biases last, since a copy would stall the loads after it.
    for unit in range(FIRST_UNITS):
        first[unit] = 0
    weights = tail(parameters.first_weights, bucket * width * FIRST_UNITS)
    add_sparse_inputs(first, products, width, weights)
    for unit in range(FIRST_UNITS):
        first[unit] += parameters.first_biases[bucket * FIRST_UNITS + unit]
    activate_first_layer(activations, first)

    for unit in range(SECOND_UNITS):
        second[unit] = 0
    weights = tail(parameters.second_weights, bucket * 2 * FIRST_UNITS * SECOND_UNITS)
    add_second_layer(second, activations, weights)

    biases = tail(parameters.second_biases, bucket * SECOND_UNITS)
    total: Int = 0
    final_weights = tail(parameters.final_weights, bucket * SECOND_UNITS)
    for unit in range(SECOND_UNITS):
        total += max(0, min(second[unit] + biases[unit], MAX_ACTIVE_SUM)) * final_weights[unit]
    output = (total >> FINAL_WEIGHT_BITS) + first[FIRST_UNITS - 1] + parameters.final_biases[bucket]
    output = max(-MAX_UNSCALED_OUTPUT, min(output, MAX_UNSCALED_OUTPUT))
    return output * parameters.centipawns_per_unit >> SUM_BITS
