"""Adds and subtracts the rows of input weights that belong to features.

A row is given as the index of its first weight. The sums cannot overflow their 16 bits, because
`engine.eval.network` refuses any file in which they could. The compiler vectorises a single-layer
network's loops well, but GCC is slow to widen a layered one's 8-bit weights.
"""

from typing import Final

from ..dialect import I16, I64, Array, Int, array, inline, tail
from ..intrinsics import add_narrow
from .parameters import Parameters, aligned_width, is_layered

# `add_narrow` handles this many units.
LANES: Final[Int] = 32


@inline
def add_row(parameters: Parameters, accumulator: Array[I16], row: I64, sign: I16) -> None:
    if is_layered(parameters):
        weights = tail(parameters.narrow_input_weights, row)
        for unit in range(0, aligned_width(parameters), LANES):
            add_narrow(tail(accumulator, unit), tail(accumulator, unit), tail(weights, unit), sign)
    else:
        for unit in range(aligned_width(parameters)):
            accumulator[unit] += sign * parameters.input_weights[row + unit]


@inline
def replace_row(
    parameters: Parameters, target: Array[I16], source: Array[I16], added: I64, removed: I64
) -> None:
    sums = array(I16, LANES)
    if is_layered(parameters):
        narrow = parameters.narrow_input_weights
        for unit in range(0, aligned_width(parameters), LANES):
            add_narrow(sums, tail(source, unit), tail(narrow, added + unit), 1)
            add_narrow(tail(target, unit), sums, tail(narrow, removed + unit), -1)
    else:
        weights = parameters.input_weights
        for unit in range(aligned_width(parameters)):
            target[unit] = source[unit] + weights[added + unit] - weights[removed + unit]


@inline
def replace_two_rows(
    parameters: Parameters,
    target: Array[I16],
    source: Array[I16],
    added: I64,
    removed: I64,
    victim: I64,
) -> None:
    """One pass over the accumulator serves a capture."""
    sums = array(I16, LANES)
    if is_layered(parameters):
        narrow = parameters.narrow_input_weights
        for unit in range(0, aligned_width(parameters), LANES):
            add_narrow(sums, tail(source, unit), tail(narrow, added + unit), 1)
            add_narrow(sums, sums, tail(narrow, removed + unit), -1)
            add_narrow(tail(target, unit), sums, tail(narrow, victim + unit), -1)
    else:
        weights = parameters.input_weights
        for unit in range(aligned_width(parameters)):
            lost = weights[removed + unit] + weights[victim + unit]
            target[unit] = source[unit] + weights[added + unit] - lost
