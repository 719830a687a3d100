"""Quiescence search: plays out captures, promotions and check evasions before evaluating."""

from ..board.moves import NO_MOVE
from ..board.types import DRAW, MATE, MATE_BOUND, MAX_PLY, Score, is_mate
from ..dialect import inline, kernel
from .draws import count_moves, draw_score, is_draw
from .move_picker import STAGE_BAD_NOISY, MovePicker, init_picker, next_move
from .stack import Node, ThreadData, make_child, should_stop, update_pv
from .static_eval import corrected_eval, raw_eval
from .transposition import (
    LOWER_BOUND,
    UPPER_BOUND,
    TTEntry,
    bound_decides,
    is_tt_cutoff,
    tt_probe,
    tt_store,
)


@inline
def score_at_max_ply(thread: ThreadData, node: Node) -> Score:
    """Return the static eval, or a mate score if this is checkmate."""
    if node.pos.checkers and not count_moves(node.pos):
        return node.ply - MATE
    return raw_eval(thread, node)


@kernel
def qsearch(thread: ThreadData, node: Node, alpha: Score, beta: Score) -> Score:
    picker = MovePicker()
    entry = TTEntry()
    pos = node.pos
    node.pv_length = 0
    thread.seldepth = max(thread.seldepth, node.ply)
    if should_stop(thread) or is_draw(thread, node):
        return draw_score(thread, node)
    if node.ply >= MAX_PLY:
        return score_at_max_ply(thread, node)
    static_eval = corrected_eval(thread, node)
    # Stand pat. Most nodes end here, so this comes before the slow transposition table probe.
    if not pos.checkers and static_eval >= beta:
        return static_eval
    tt_probe(thread.tt, pos.key, node.ply, entry)
    if beta - alpha == 1 and is_tt_cutoff(entry, pos, 0, beta):
        return entry.score

    # A side in check cannot stand pat, and having no evasion is mate.
    best_score = node.ply - MATE
    if not pos.checkers:
        best_score = (
            entry.score
            if bound_decides(entry, static_eval) and not is_mate(entry.score)
            else static_eval
        )
    # Futility: from this far below alpha, an even trade will not do.
    must_gain = not pos.checkers and best_score + thread.margins.quiescence_futility <= alpha

    best_move = NO_MOVE
    init_picker(picker, node, entry.move, pos.checkers != 0, must_gain)
    while best_score < beta:
        move = next_move(picker, thread, node)
        if not move or (picker.stage == STAGE_BAD_NOISY and best_score > -MATE_BOUND):
            break
        make_child(thread, node, move)
        score = -qsearch(thread, node.child, -beta, -max(alpha, best_score))
        if thread.stopped:
            return DRAW
        if score > max(alpha, best_score):
            best_move = move
            if beta - alpha > 1:
                update_pv(node, move)
        best_score = max(best_score, score)
        # One way out of check is enough to show that it is not mate.
        picker.wants_quiet &= best_score <= -MATE_BOUND

    entry.move = best_move
    entry.score = best_score
    entry.depth = 0
    entry.bound = LOWER_BOUND if best_score >= beta else UPPER_BOUND
    tt_store(thread.tt, pos.key, node.ply, entry)
    return best_score
