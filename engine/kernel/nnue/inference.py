"""The network as it plays: never above what is known about an ending."""

from typing import Final

from ..board.position import Position, occupied_squares
from ..board.types import BLACK, WHITE, Colour, Score
from ..dialect import I16, Array, Int, cast, inline, tail
from ..eval.classical import Evaluator
from ..eval.endgame import (
    drawishness,
    force_of,
    has_bare_king,
    is_king_and_pawn_ending,
    officers_can_mate,
)
from ..eval.terms import FULL_SCALE, NO_MATING_FORCE, WRONG_ROOK_PAWN
from ..eval.trace import endgame_of
from ..intrinsics import divide, popcount
from .accumulator import Network, whole_blocks
from .architecture import CENTIPAWNS_PER_UNIT, HIDDEN_ONE, OUTPUT_ONE

MAX_NETWORK_SCORE: Final[Score] = 3000
# A side with more men than this is not searched for a known draw.
MOST_MEN_IN_KNOWN_DRAW: Final[Int] = 5
# In a rout, one side has at most this many men, and is behind by officers worth this many pawns.
MOST_ROUTED_MEN: Final[Int] = 4
ROUTING_LEAD: Final[Int] = 8


@inline
def weigh_side(network: Network, sums: Array[I16], weights: Array[I16]) -> Int:
    """Clip, square and weigh. Multiplying in this order keeps the first product to 16 bits."""
    total: Int = 0
    for unit in range(whole_blocks(network)):
        active: I16 = min(max(sums[unit], cast(I16, 0)), cast(I16, HIDDEN_ONE))
        total += cast(I16, active * weights[unit]) * active
    return divide(total, HIDDEN_ONE)


@inline
def network_output(network: Network, pos: Position, sums: Array[I16]) -> Score:
    """For the side to move. It may be far beyond any score."""
    width = network.width
    ours = tail(sums, pos.side * width)
    theirs = tail(sums, (pos.side ^ 1) * width)
    output = (popcount(occupied_squares(pos)) - 1) >> 2
    weights = tail(network.output_weights, output * 2 * width)
    total = weigh_side(network, ours, weights) + weigh_side(network, theirs, tail(weights, width))
    score = divide(divide(total, OUTPUT_ONE) * CENTIPAWNS_PER_UNIT, HIDDEN_ONE)
    return score + network.output_biases[output]


@inline
def is_known_for(pos: Position, us: Colour) -> bool:
    if popcount(pos.colours[us ^ 1]) > MOST_ROUTED_MEN:
        return False
    if has_bare_king(pos, us ^ 1):
        return is_king_and_pawn_ending(pos) or officers_can_mate(pos, us)
    return force_of(pos, us) - force_of(pos, us ^ 1) >= ROUTING_LEAD


@inline
def is_known_ending(pos: Position) -> bool:
    """King and pawn against king, a bare king that can be mated, or the rout that leads there.

    The classical terms score these. The network can hardly tell one crushing lead from another,
    and on its scale it would pay to give a queen away for the enemy's last man.
    """
    return is_known_for(pos, WHITE) or is_known_for(pos, BLACK)


@inline
def network_score(network: Network, evaluator: Evaluator, pos: Position, sums: Array[I16]) -> Score:
    """For the side to move, outside the known endings."""
    score = max(-MAX_NETWORK_SCORE, min(network_output(network, pos, sums), MAX_NETWORK_SCORE))
    leader = pos.side ^ (score < 0)
    if popcount(pos.colours[leader]) <= MOST_MEN_IN_KNOWN_DRAW:
        reason = drawishness(pos, leader)
        if WRONG_ROOK_PAWN <= reason <= NO_MATING_FORCE:
            return divide(score * (FULL_SCALE - endgame_of(evaluator.weights[reason])), FULL_SCALE)
    return score
