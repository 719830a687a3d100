"""The network as it plays: never above what is known about an ending."""

from typing import Final

from .dialect import I16, Array, Int, inline
from .eval_endgame import drawishness, has_bare_king, is_king_and_pawn_ending, officers_can_mate
from .evaluation import Evaluator, evaluate, within_limits
from .intrinsics import divide, popcount
from .network import MAX_NETWORK_SCORE, Network, network_output
from .position import Position
from .tally import endgame_of
from .terms import FULL_SCALE, NO_MATING_FORCE, WRONG_ROOK_PAWN
from .types import BLACK, WHITE, Score

# A side with more men than this is not searched for a known draw.
MOST_MEN_IN_KNOWN_DRAW: Final[Int] = 5


@inline
def is_known_ending(pos: Position) -> bool:
    """King and pawn against king, or a bare king that can be mated."""
    if has_bare_king(pos, BLACK):
        return is_king_and_pawn_ending(pos) or officers_can_mate(pos, WHITE)
    if has_bare_king(pos, WHITE):
        return is_king_and_pawn_ending(pos) or officers_can_mate(pos, BLACK)
    return False


@inline
def known_ending_score(evaluator: Evaluator, pos: Position) -> Score:
    """For the side to move. A win outbids the network, or the search would avoid reaching it."""
    score = evaluate(evaluator, pos) * (1 if pos.side == WHITE else -1)
    return within_limits(score + MAX_NETWORK_SCORE * ((score > 0) - (score < 0)))


@inline
def network_score(network: Network, evaluator: Evaluator, pos: Position, sums: Array[I16]) -> Score:
    """For the side to move, outside the known endings."""
    score = network_output(network, pos, sums)
    leader = pos.side ^ (score < 0)
    if popcount(pos.colours[leader]) <= MOST_MEN_IN_KNOWN_DRAW:
        reason = drawishness(pos, leader)
        if WRONG_ROOK_PAWN <= reason <= NO_MATING_FORCE:
            return divide(score * (FULL_SCALE - endgame_of(evaluator.weights[reason])), FULL_SCALE)
    return score
