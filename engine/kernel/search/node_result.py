"""A node's result: its best move and score, and what the tables learn from them."""

from typing import Final

from ..board.moves import Move, is_noisy
from ..board.types import Score, is_mate
from ..dialect import Int, inline
from ..intrinsics import divide
from ..variants.tactics import is_forced
from .correction_history import update_correction_history
from .move_history import update_histories_on_cutoff, update_histories_on_fail_low
from .stack import MAX_TRIED_MOVES, Node, NodeState, ThreadData, update_pv
from .transposition import EXACT, LOWER_BOUND, UPPER_BOUND, Bound, TTEntry, tt_store

ALPHA_REDUCTION_MIN_DEPTH: Final[Int] = 3
ALPHA_REDUCTION_MAX_DEPTH: Final[Int] = 13


@inline
def record_score(node: Node, state: NodeState, move: Move, score: Score) -> None:
    state.best_score = max(state.best_score, score)
    if score > state.alpha:
        state.alpha = score
        state.best_move = move
        if state.is_pv:
            update_pv(node, move)
        # Once a move has raised alpha, the rest are unlikely to, so they are searched less deep.
        if node.ply > 0 and score < state.beta and not is_mate(score):
            state.depth -= ALPHA_REDUCTION_MIN_DEPTH <= state.depth <= ALPHA_REDUCTION_MAX_DEPTH
    elif state.tried_count < MAX_TRIED_MOVES:
        state.tried[state.tried_count] = move
        state.tried_count += 1


@inline
def tempered(score: Score, beta: Score, depth: Int) -> Score:
    """A shallow search overstates how far it has failed high, so move its score towards beta."""
    return score if is_mate(score) or is_mate(beta) else divide(score * depth + beta, depth + 1)


@inline
def store_result(thread: ThreadData, node: Node, state: NodeState, bound: Bound) -> None:
    entry = TTEntry()
    entry.move = state.best_move
    entry.score = state.best_score
    entry.depth = state.depth
    entry.bound = bound
    entry.tt_pv = node.tt_pv
    tt_store(thread.tt, node.pos.key, node.ply, entry)


@inline
def update_tt_and_histories(thread: ThreadData, node: Node, state: NodeState) -> None:
    """Store the node's result, and update the move and correction histories."""
    bound = (
        LOWER_BOUND if state.best_score >= state.beta else EXACT if state.best_move else UPPER_BOUND
    )
    if bound == LOWER_BOUND:
        node.cutoff_count += 1
        update_histories_on_cutoff(thread, node, state)
    elif bound == UPPER_BOUND and not node.excluded_move:
        update_histories_on_fail_low(thread, node, state)
    # The root and a singular search may have left moves out, so their results are not stored.
    if node.ply == 0 or node.excluded_move:
        return
    store_result(thread, node, state, bound)
    is_quiet = not is_forced(node.pos) and not is_noisy(state.best_move)
    if is_quiet and bound & (LOWER_BOUND if state.best_score > node.static_eval else UPPER_BOUND):
        update_correction_history(thread, node, state.best_score, state.depth)
