"""The NNUE's score, and the known endings in which it is overruled."""

from typing import Final

from ..board.position import Position
from ..board.types import BLACK, WHITE, Colour, Score
from ..board.variant import STANDARD, VARIANT
from ..dialect import I16, Array, Int, inline, tail
from ..eval.classical import Evaluator
from ..eval.endgame import (
    has_bare_king,
    has_mating_material,
    is_kpk,
    non_pawn_material,
    scaling_weight,
)
from ..eval.terms import FULL_SCALE, NO_MATING_FORCE, WRONG_ROOK_PAWN
from ..eval.trace import endgame_of
from ..intrinsics import divide, popcount
from .accumulator import Network
from .features import output_bucket
from .hidden_layers import layered_output
from .parameters import is_layered
from .single_layer import single_layer_output

MAX_NNUE_SCORE: Final[Score] = 3000
# A leader with more pieces than this, king and pawns included, is not tested for a known draw.
KNOWN_DRAW_MAX_PIECES: Final[Int] = 5
# A mop-up begins when the defender has at most this many pieces, king and pawns included, and is
# behind by this much non-pawn material.
MOP_UP_MAX_DEFENDERS: Final[Int] = 4
MOP_UP_MIN_LEAD: Final[Int] = 8


@inline
def nnue_output(network: Network, pos: Position, accumulator: Array[I16]) -> Score:
    """Return the network's raw output for the side to move. It is not clamped."""
    parameters = network.parameters
    ours = tail(accumulator, pos.side * parameters.width)
    theirs = tail(accumulator, (pos.side ^ 1) * parameters.width)
    if is_layered(parameters):
        return layered_output(parameters, ours, theirs, output_bucket(pos))
    return single_layer_output(parameters, ours, theirs, output_bucket(pos))


@inline
def is_known_ending_for(pos: Position, us: Colour) -> bool:
    if popcount(pos.by_colour[us ^ 1]) > MOP_UP_MAX_DEFENDERS:
        return False
    if has_bare_king(pos, us ^ 1):
        return is_kpk(pos) or has_mating_material(pos, us)
    return non_pawn_material(pos, us) - non_pawn_material(pos, us ^ 1) >= MOP_UP_MIN_LEAD


@inline
def is_known_ending(pos: Position) -> bool:
    """Return whether the classical evaluation replaces the NNUE in this position.

    It does in KPK, against a bare king that can be mated, and in the mop-up that leads there. The
    network can hardly tell one crushing lead from another, and would give a queen away for the
    enemy's last piece just to reach a bare king.
    """
    return is_known_ending_for(pos, WHITE) or is_known_ending_for(pos, BLACK)


@inline
def evaluate_nnue(
    network: Network, evaluator: Evaluator, pos: Position, accumulator: Array[I16]
) -> Score:
    """Return the clamped output for the side to move, scaled down in a known draw."""
    score = max(-MAX_NNUE_SCORE, min(nnue_output(network, pos, accumulator), MAX_NNUE_SCORE))
    leader = pos.side ^ (score < 0)
    if VARIANT == STANDARD and popcount(pos.by_colour[leader]) <= KNOWN_DRAW_MAX_PIECES:
        reason = scaling_weight(pos, leader)
        if WRONG_ROOK_PAWN <= reason <= NO_MATING_FORCE:
            return divide(score * (FULL_SCALE - endgame_of(evaluator.weights[reason])), FULL_SCALE)
    return score
