"""Late move reductions: the less promising a move, the shallower its first search."""

from typing import Final

from ..board.moves import MAX_MOVES, Move, is_noisy
from ..board.types import NO_SCORE, Score
from ..dialect import Int, array, inline, kernel
from ..intrinsics import divide
from ..variants.tactics import is_forced
from .stack import Node, NodeState, ThreadData, may_extend

# Reductions are counted in 1024ths of a ply.
PLY_SHIFT: Final[Int] = 10
# If this many earlier moves were refuted by a cutoff, the next probably will be too.
MANY_CUTOFFS: Final[Int] = 3
# Within these limits, a quiet move is reduced by how far the static eval is below alpha.
MIN_DEFICIT: Final[Score] = -60
MAX_DEFICIT: Final[Score] = 100

# Approximately 32 * ln(n), for move counts and for depths, which are all smaller.
LOGARITHMS = array(Int, MAX_MOVES + 1)


@kernel
def init_logarithms() -> None:
    precise = 0
    for number in range(2, MAX_MOVES + 1):
        precise += divide(2 * 32 * 1024, 2 * number - 1)
        LOGARITHMS[number] = precise >> 10


@inline
def base_reduction(thread: ThreadData, state: NodeState) -> Int:
    """Return reduction_base + reduction_growth * ln(depth) * ln(move count)."""
    growth = LOGARITHMS[state.depth] * LOGARITHMS[state.move_count]
    return thread.margins.reduction_base + (growth * thread.margins.reduction_growth >> 10)


@inline
def reduction_before_move(thread: ThreadData, state: NodeState, move: Move, history: Int) -> Int:
    """Return the part of the reduction that is known before the move is made."""
    reduction = base_reduction(thread, state) - thread.margins.reduction_noisy * is_noisy(move)
    return reduction - (history * thread.margins.reduction_per_history >> 10)


@inline
def late_move_reduction(
    thread: ThreadData, node: Node, state: NodeState, move: Move, early_part: Int
) -> Int:
    """Return the full reduction in 1024ths of a ply. The move must have been made."""
    margins = thread.margins
    reduction = early_part
    reduction += margins.reduction_not_improving * (not state.improving)
    reduction += margins.reduction_cut_node * state.cut_node
    reduction += margins.reduction_noisy_tt_move * is_noisy(state.tt_entry.move)
    reduction += margins.reduction_many_cutoffs * (node.child.cutoff_count >= MANY_CUTOFFS)
    reduction += -margins.reduction_pv if state.is_pv else margins.reduction_not_pv
    reduction -= margins.reduction_tt_pv * node.tt_pv
    reduction -= margins.reduction_deep_tt_pv * (node.tt_pv and state.tt_entry.depth >= state.depth)
    reduction -= margins.reduction_check * is_forced(node.child.pos)
    reduction -= margins.reduction_killer * (move == node.killer)
    has_failed_low = state.tt_entry.bound != 0 and state.tt_entry.score <= state.alpha
    reduction += margins.reduction_tt_fail_low * (node.tt_pv and has_failed_low)
    if node.static_eval != NO_SCORE and not is_noisy(move):
        deficit = max(MIN_DEFICIT, min(state.alpha - node.static_eval, MAX_DEFICIT))
        reduction += margins.reduction_per_deficit * deficit
    return reduction


@inline
def reduced_depth(thread: ThreadData, node: Node, depth: Int, reduction: Int) -> Int:
    """Apply a reduction. One that is far enough below 0 is an extension."""
    if reduction < -thread.margins.reduction_extending and depth > 0 and may_extend(thread, node):
        return depth + 1
    return min(depth, max(depth - (reduction >> PLY_SHIFT), 1))


@inline
def was_reduced_too_far(thread: ThreadData, node: Node) -> bool:
    """Hindsight: a move that was much reduced has turned out to raise the static eval."""
    before = node.parent.static_eval
    if node.reduction < thread.margins.hindsight_reduction:
        return False
    # The two static evals are from opposite sides.
    return before != NO_SCORE and node.static_eval != NO_SCORE and before + node.static_eval < 0


init_logarithms()
