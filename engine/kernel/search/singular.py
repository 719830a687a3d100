"""When the TT move may be singular, or much better than all others, and how far it is extended."""

from typing import Final

from ..board.moves import is_noisy
from ..board.types import NO_SCORE, Score, is_mate
from ..dialect import Int, inline
from .stack import Node, NodeState, ThreadData
from .transposition import LOWER_BOUND

SINGULAR_MIN_DEPTH: Final[Int] = 5
SINGULAR_TT_DEPTH_MARGIN: Final[Int] = 3
GUESSED_SINGULAR_MAX_DEPTH: Final[Int] = 7


@inline
def can_try_singular_search(node: Node, state: NodeState) -> bool:
    """The other moves are measured against the TT score, so that must be a deep lower bound."""
    entry = state.tt_entry
    is_reliable = (
        entry.bound & LOWER_BOUND != 0 and entry.depth >= state.depth - SINGULAR_TT_DEPTH_MARGIN
    )
    is_deep = state.depth >= SINGULAR_MIN_DEPTH + node.tt_pv
    return is_deep and is_reliable and not is_mate(entry.score)


@inline
def seems_singular(thread: ThreadData, node: Node, state: NodeState) -> bool:
    """Guess without a search: the TT move has failed high, although the static eval is low."""
    if state.depth > GUESSED_SINGULAR_MAX_DEPTH or node.static_eval == NO_SCORE:
        return False
    is_low = node.static_eval <= state.alpha - thread.margins.singular_deficit
    return is_low and state.cut_node and state.tt_entry.bound == LOWER_BOUND


@inline
def singular_plies(thread: ThreadData, state: NodeState, shortfall: Score) -> Int:
    """Return the extension, for other moves that have all failed low by at least `shortfall`."""
    if state.is_pv or shortfall <= thread.margins.double_extension:
        return 1
    is_far_below = shortfall > thread.margins.triple_extension
    return 3 if is_far_below and not is_noisy(state.tt_entry.move) else 2
