"""Principal variation search. `negamax`, at the end, lists the steps."""

from typing import Final

from ..board.moves import NO_MOVE, is_noisy
from ..board.types import DRAW, INFINITE, MATE, MAX_PLY, NO_SCORE, UNDECIDED, Score, is_mate
from ..board.variant import STANDARD, VARIANT
from ..dialect import Int, inline, kernel
from ..variants.rules import outcome_without_moves
from ..variants.tactics import is_forced
from .game_end import can_repeat, outcome_before_moves, score_of_outcome
from .move_history import (
    history_bonus,
    move_history,
    update_continuation_history,
    update_histories_on_tt_cutoff,
    update_history_from_static_eval,
)
from .move_picker import STAGE_BAD_NOISY, MovePicker, init_picker, next_move
from .node_result import record_score, store_result, tempered, update_tt_and_histories
from .pruning import (
    can_prune_by_reverse_futility,
    can_prune_moves,
    can_try_null_move,
    can_try_probcut,
    can_try_razoring,
    is_decisive,
    null_move_depth,
    should_prune_move,
    should_skip_quiets,
)
from .quiescence import start_qsearch
from .reductions import (
    PLY_SHIFT,
    late_move_reduction,
    reduced_depth,
    reduction_before_move,
    was_reduced_too_far,
)
from .singular import can_try_singular_search, seems_singular, singular_plies
from .stack import (
    Node,
    NodeState,
    ThreadData,
    is_root_move,
    make_child,
    may_extend,
    should_stop,
)
from .static_eval import cache_eval_after_null_move, corrected_eval
from .transposition import (
    LOWER_BOUND,
    bound_decides,
    is_tt_cutoff,
    tt_probe,
)

NULL_MOVE_VERIFIED_DEPTH: Final[Int] = 12
PROBCUT_REDUCTION: Final[Int] = 4
IIR_MIN_DEPTH: Final[Int] = 4


@inline
def set_estimate_and_improving(thread: ThreadData, node: Node, state: NodeState) -> None:
    """Set the two values that pruning reads, and let the history learn from the static eval."""
    state.improving = False
    if is_forced(node.pos):
        return
    entry = state.tt_entry
    state.estimate = entry.score if bound_decides(entry, node.static_eval) else node.static_eval
    earlier = node.parent.parent
    if earlier.static_eval == NO_SCORE:
        earlier = earlier.parent.parent
    state.improving = earlier.static_eval == NO_SCORE or node.static_eval > earlier.static_eval
    if not node.excluded_move:
        update_history_from_static_eval(thread, node)


@inline
def try_null_move(thread: ThreadData, node: Node, state: NodeState) -> Score:
    """Null move pruning: if even passing holds beta, a real move will.

    Returns the score to cut off with, or NO_SCORE.
    """
    beta = state.beta
    depth = null_move_depth(thread, state)
    make_child(thread, node, NO_MOVE)
    cache_eval_after_null_move(thread, node)
    score = -negamax(thread, node.child, -beta, 1 - beta, depth, not state.cut_node)
    if score < beta:
        return NO_SCORE
    if state.depth >= NULL_MOVE_VERIFIED_DEPTH and not thread.null_move_min_ply:
        # Verification search: a zugzwang missed this high in the tree would cost too much.
        thread.null_move_min_ply = node.ply + 1 + max(3 * depth >> 2, 0)
        verified = negamax(thread, node, beta - 1, beta, depth, False)
        thread.null_move_min_ply = 0
        if verified < beta:
            return NO_SCORE
    # A mate found after a null move is not proven.
    return beta if is_mate(score) else score


@inline
def try_probcut(thread: ThreadData, node: Node, state: NodeState, picker: MovePicker) -> Score:
    """ProbCut: a capture that beats beta by far in a shallow search would in a deep one too.

    Returns the score to cut off with, or NO_SCORE.
    """
    probcut_beta = state.beta + thread.margins.probcut
    depth = state.depth - PROBCUT_REDUCTION
    init_picker(picker, node, NO_MOVE, False, False, probcut_beta - node.static_eval)
    while True:
        move = next_move(picker, thread, node)
        if not move or picker.stage == STAGE_BAD_NOISY or thread.stopped:
            return NO_SCORE
        make_child(thread, node, move)
        score = -start_qsearch(thread, node.child, -probcut_beta, 1 - probcut_beta)
        if score >= probcut_beta:
            score = -negamax(
                thread, node.child, -probcut_beta, 1 - probcut_beta, depth, not state.cut_node
            )
        if score >= probcut_beta and not thread.stopped:
            state.best_score = score
            state.best_move = move
            state.depth = depth + 1
            store_result(thread, node, state, LOWER_BOUND)
            return score


@inline
def prune_before_moves(
    thread: ThreadData, node: Node, state: NodeState, picker: MovePicker
) -> Score:
    """Return a score that makes the move loop unnecessary, or NO_SCORE."""
    if state.is_pv or is_forced(node.pos) or node.excluded_move:
        return NO_SCORE
    # The side that is far behind is searched in full, or the mates against it would be cut off.
    if is_mate(state.beta) or is_decisive(-state.beta):
        return NO_SCORE
    if can_prune_by_reverse_futility(thread, state):
        return (state.estimate + state.beta) >> 1
    if can_try_razoring(thread, state):
        score = start_qsearch(thread, node, state.alpha, state.beta)
        if score <= state.alpha:
            return score
    score = NO_SCORE
    if can_try_null_move(thread, node, state):
        score = try_null_move(thread, node, state)
    if score == NO_SCORE and can_try_probcut(thread, state):
        score = try_probcut(thread, node, state, picker)
    return score


@inline
def singular_extension(thread: ThreadData, node: Node, state: NodeState) -> Int:
    """Search every move but the TT move, and return the plies by which to extend it.

    The extension may be negative. If another move holds beta too (multi-cut), `state.best_score` is
    set and the node is finished.
    """
    if not can_try_singular_search(node, state):
        return seems_singular(thread, node, state)
    singular_beta = state.tt_entry.score - (thread.margins.singular_per_ply * state.depth >> 4)
    node.excluded_move = state.tt_entry.move
    score = negamax(
        thread, node, singular_beta - 1, singular_beta, (state.depth - 1) >> 1, state.cut_node
    )
    node.excluded_move = NO_MOVE
    if score < singular_beta:
        return singular_plies(thread, state, singular_beta - score)
    if score >= state.beta and not state.is_pv and not is_mate(score):
        state.best_score = score
    return -2 if state.tt_entry.score >= state.beta or state.cut_node else 0


@inline
def search_move(
    thread: ThreadData, node: Node, state: NodeState, depth: Int, reduction: Int
) -> Score:
    """Search one move, which has been made, and return its score.

    The first move of a PV node gets the full window. Any other gets a reduced null-window search
    first, and is searched again only if that beats alpha.
    """
    child = node.child
    alpha = state.alpha
    if state.move_count > 1 or not state.is_pv:
        reduced = reduced_depth(thread, node, depth, reduction)
        cut_node = reduced < depth or not state.cut_node
        child.reduction = reduction if reduced < depth else 0
        score = -negamax(thread, child, -alpha - 1, -alpha, reduced, cut_node)
        child.reduction = 0
        if score > alpha and reduced < depth:
            depth += score > state.best_score + thread.margins.search_deeper + 2 * depth
            depth -= score < state.best_score + thread.margins.search_shallower
            if depth > reduced:
                score = -negamax(thread, child, -alpha - 1, -alpha, depth, not state.cut_node)
            if score >= state.beta and not is_noisy(child.last_move):
                bonus = history_bonus(depth, thread.margins.research_bonus_per_ply)
                update_continuation_history(node, child.last_move, bonus)
        if score <= alpha or not state.is_pv:
            return score
    return -negamax(thread, child, -state.beta, -alpha, depth, False)


@inline
def search_moves(thread: ThreadData, node: Node, state: NodeState, picker: MovePicker) -> None:
    is_root = node.ply == 0
    first_move = thread.root_moves[0] if is_root else state.tt_entry.move
    init_picker(picker, node, first_move, True, True, 0)
    while state.best_score < state.beta:
        can_prune = can_prune_moves(node, state)
        if can_prune and picker.wants_quiet and should_skip_quiets(thread, node, state):
            picker.wants_quiet = False
        move = next_move(picker, thread, node)
        if not move:
            return
        if move == node.excluded_move or (is_root and not is_root_move(thread, move)):
            continue
        state.move_count += 1
        depth = state.depth - 1
        history = move_history(thread, node, move)
        early_part = reduction_before_move(thread, state, move, history)
        reduced = max(depth - (early_part >> PLY_SHIFT), 0)
        if can_prune and should_prune_move(thread, node, state, picker, move, reduced, history):
            continue
        is_tt_move = state.move_count == 1 and move == state.tt_entry.move
        if is_tt_move and not node.excluded_move and may_extend(thread, node):
            depth += singular_extension(thread, node, state)
            if state.best_score >= state.beta:
                return

        nodes_before = thread.nodes
        make_child(thread, node, move)
        node.child.last_move_count = state.move_count
        node.child.last_move_history = history
        is_late = state.move_count > 1 + is_root + state.is_pv
        reduction = late_move_reduction(thread, node, state, move, early_part) if is_late else 0
        score = search_move(thread, node, state, depth, reduction)
        if thread.stopped:
            return
        if is_root and score > state.alpha:
            thread.root_score = score
            thread.best_move_nodes = thread.nodes - nodes_before
        record_score(node, state, move, score)


@kernel
def negamax(
    thread: ThreadData, node: Node, alpha: Score, beta: Score, depth: Int, cut_node: bool
) -> Score:
    """Return the score for the side to move.

    Once the search is stopped, the score is meaningless and nothing may be stored.
    """
    state = NodeState()
    picker = MovePicker()
    if depth <= 0 or node.ply >= MAX_PLY:
        return start_qsearch(thread, node, alpha, beta)
    state.is_pv = beta - alpha > 1
    node.pv_length = 0

    # 1. The end of the game, an upcoming repetition, and mate distance pruning.
    if node.ply > 0:
        if should_stop(thread):
            return DRAW
        outcome = outcome_before_moves(thread, node)
        if outcome != UNDECIDED:
            return score_of_outcome(thread, node, outcome)
        draw = thread.draw_scores[node.pos.side]
        if VARIANT == STANDARD and alpha < draw and can_repeat(node):
            alpha = draw
        alpha = max(alpha, node.ply - MATE)
        beta = min(beta, MATE - node.ply - 1)
        if alpha >= beta:
            return alpha

    # 2. The static eval, and a transposition table cutoff.
    if not node.excluded_move:
        node.static_eval = corrected_eval(thread, node)
    tt_probe(thread.tt, node.pos.key, node.ply, state.tt_entry)
    if (
        not state.is_pv
        and not node.excluded_move
        and is_tt_cutoff(state.tt_entry, node.pos, depth, beta)
    ):
        if state.tt_entry.score >= beta:
            update_histories_on_tt_cutoff(thread, node, state.tt_entry.move, depth)
        return state.tt_entry.score
    if not node.excluded_move:
        depth += was_reduced_too_far(thread, node)
        node.reduction = 0
        node.tt_pv = state.is_pv or state.tt_entry.tt_pv
    state.alpha = alpha
    state.beta = beta
    state.depth = min(depth, MAX_PLY)
    state.cut_node = cut_node
    node.child.killer = NO_MOVE
    node.child.child.cutoff_count = 0

    # 3. Reverse futility pruning, razoring, null move pruning and ProbCut.
    set_estimate_and_improving(thread, node, state)
    pruned_score = prune_before_moves(thread, node, state, picker)
    if pruned_score != NO_SCORE:
        return pruned_score
    state.improving |= node.static_eval != NO_SCORE and node.static_eval >= beta

    # 4. Internal iterative reduction: without a TT move the ordering is poor, so search less deep.
    can_apply_iir = not state.tt_entry.move and node.ply > 0 and depth >= IIR_MIN_DEPTH
    state.depth -= can_apply_iir and (state.is_pv or cut_node)

    # 5. The move loop, with its pruning, extensions and late move reductions.
    state.best_score = -INFINITE
    state.best_move = NO_MOVE
    state.move_count = state.tried_count = 0
    search_moves(thread, node, state, picker)
    if thread.stopped:
        return DRAW
    if not state.move_count:
        if node.excluded_move:
            return alpha
        return score_of_outcome(thread, node, outcome_without_moves(node.pos))
    if state.best_score >= beta and not state.best_move:
        return state.best_score

    if state.best_score >= beta and node.ply > 0:
        state.best_score = tempered(state.best_score, beta, depth)
    # Below a node that was on the PV, one where no move would do is likely to matter again. So is
    # one where only the TT move would, which a singular search marks here.
    node.tt_pv |= node.parent.tt_pv and not state.best_move and state.move_count > 2

    # 6. The transposition table and the histories.
    update_tt_and_histories(thread, node, state)
    return state.best_score
