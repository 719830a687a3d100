"""The forward and backward passes through a layered network's accumulator, for the trainer.

They work on one block of units at a time, so that their rows stay in the processor's cache. In a
block, each of the first 64 units is paired with the one 64 further on.
"""

from typing import Final

from engine.kernel.dialect import F32, I16, Array, Int, array, cast, inline, kernel, tail
from engine.kernel.nnue.architecture import (
    ACTIVATION_BITS,
    BLOCK,
    FEATURES,
    FULL_ACTIVATION,
    MAX_NARROW_WEIGHT,
    ONE,
)
from engine.kernel.nnue.hidden_layers import clipped

PAIRS: Final[Int] = BLOCK >> 1
# Gradients are summed in 16 bits too. So many of them, of this size at most, cannot overflow.
GRADIENTS_PER_SUM: Final[Int] = 32
MAX_GRADIENT: Final[Int] = 1023


@kernel
def round_weights(rounded: Array[I16], own: Array[F32], shared: Array[F32], half: F32) -> None:
    """Write one king bucket's weights as the file will hold them."""
    for index in range(FEATURES * BLOCK):
        # A cast rounds towards zero, so the weight is first made positive.
        whole = cast(Int, (own[index] + shared[index] + 2) * ONE + half) - 2 * ONE
        rounded[index] = max(-MAX_NARROW_WEIGHT, min(whole, MAX_NARROW_WEIGHT))


@inline
def add_rows(sums: Array[I16], matrix: Array[I16], rows: Array[Int], start: Int, end: Int) -> None:
    for index in range(start, end):
        row = tail(matrix, rows[index] * BLOCK)
        for unit in range(BLOCK):
            sums[unit] += row[unit]


@kernel
def accumulate(
    accumulator: Array[I16],
    biases: Array[I16],
    weights: Array[I16],
    features: Array[Int],
    count: Int,
) -> None:
    sums = array(I16, BLOCK)
    for unit in range(BLOCK):
        sums[unit] = biases[unit]
    add_rows(sums, weights, features, 0, count)
    for unit in range(BLOCK):
        accumulator[unit] = sums[unit]


@inline
def write_products(products: Array[F32], accumulator: Array[I16]) -> None:
    for unit in range(PAIRS):
        product: I16 = clipped(accumulator[unit]) * clipped(accumulator[PAIRS + unit])
        products[unit] = product >> ACTIVATION_BITS


@inline
def factor_gradient(factor: I16, partner: I16, product_gradient: F32) -> I16:
    gradient = cast(Int, product_gradient * clipped(partner))
    is_unclipped = (factor > 0) & (factor < FULL_ACTIVATION)
    return max(-MAX_GRADIENT, min(gradient, MAX_GRADIENT)) * is_unclipped


@inline
def replace_by_gradient(accumulator: Array[I16], product_gradients: Array[F32]) -> None:
    for unit in range(PAIRS):
        first = accumulator[unit]
        second = accumulator[PAIRS + unit]
        accumulator[unit] = factor_gradient(first, second, product_gradients[unit])
        accumulator[PAIRS + unit] = factor_gradient(second, first, product_gradients[unit])


@kernel
def add_gradients(
    total: Array[F32], gradients: Array[I16], rows: Array[Int], count: Int, scale: F32
) -> None:
    """Add the gradients of the accumulators that have one feature."""
    sums = array(I16, BLOCK)
    for start in range(0, count, GRADIENTS_PER_SUM):
        for unit in range(BLOCK):
            sums[unit] = 0
        add_rows(sums, gradients, rows, start, min(start + GRADIENTS_PER_SUM, count))
        for unit in range(BLOCK):
            total[unit] += scale * sums[unit]
