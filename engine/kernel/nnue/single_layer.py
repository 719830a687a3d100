"""From the accumulators to the score, in a single-layer network."""

from ..board.types import Score
from ..dialect import I16, Array, Int, cast, inline, tail
from ..intrinsics import divide
from .architecture import CENTIPAWNS_PER_UNIT, QA, QB
from .parameters import Parameters, aligned_width


@inline
def screlu_dot(parameters: Parameters, accumulator: Array[I16], weights: Array[I16]) -> Int:
    """Return the dot product of the weights with the clipped and squared accumulator.

    Multiplying by the weight before squaring keeps the first product within 16 bits.
    """
    total: Int = 0
    for unit in range(aligned_width(parameters)):
        active: I16 = min(max(accumulator[unit], cast(I16, 0)), cast(I16, QA))
        total += cast(I16, active * weights[unit]) * active
    return divide(total, QA)


@inline
def single_layer_output(
    parameters: Parameters, ours: Array[I16], theirs: Array[I16], bucket: Int
) -> Score:
    weights = tail(parameters.output_weights, bucket * 2 * parameters.width)
    total = screlu_dot(parameters, ours, weights)
    total += screlu_dot(parameters, theirs, tail(weights, parameters.width))
    return divide(divide(total, QB) * CENTIPAWNS_PER_UNIT, QA) + parameters.output_biases[bucket]
