"""Quiescence search: plays out captures, promotions and forced replies before evaluating."""

from ..board.checks import gives_check
from ..board.moves import NO_MOVE, Move, to_square
from ..board.types import DRAW, MATE, MATE_BOUND, MAX_PLY, UNDECIDED, Score, is_mate
from ..board.variant import STANDARD, VARIANT
from ..dialect import Int, inline, kernel
from ..variants.tactics import HAS_FORCING_MOVES, immediate_gain, is_forced
from .game_end import outcome_before_moves, outcome_of, score_of_outcome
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
    """Return the static eval, unless the game is over."""
    outcome = outcome_of(thread, node)
    return (
        raw_eval(thread, node) if outcome == UNDECIDED else score_of_outcome(thread, node, outcome)
    )


@inline
def should_try_forcing_moves(thread: ThreadData, node: Node) -> bool:
    """Some variants have so many forcing moves that only the first plies can afford them."""
    return HAS_FORCING_MOVES and node.ply - thread.horizon_ply < thread.margins.forcing_plies


@inline
def is_one_move_enough(thread: ThreadData, node: Node) -> bool:
    """Where captures are compulsory, or captured pieces come back, trying them all has no end."""
    return VARIANT != STANDARD and node.ply - thread.horizon_ply >= thread.margins.branching_plies


@inline
def should_skip_capture(
    thread: ThreadData, node: Node, move: Move, searched: Int, deficit: Score
) -> bool:
    """Skip one that comes late, or whose victim is too small. Recaptures and checks are kept."""
    if VARIANT != STANDARD or to_square(move) == to_square(node.last_move):
        return False
    hope = immediate_gain(node.pos, move) + thread.margins.quiescence_victim_futility
    is_unpromising = searched >= thread.margins.quiescence_moves or hope <= deficit
    return is_unpromising and not gives_check(node.pos, move)


@kernel
def qsearch(thread: ThreadData, node: Node, alpha: Score, beta: Score) -> Score:
    picker = MovePicker()
    entry = TTEntry()
    pos = node.pos
    node.pv_length = 0
    thread.seldepth = max(thread.seldepth, node.ply)
    if should_stop(thread):
        return DRAW
    outcome = outcome_before_moves(thread, node)
    if outcome != UNDECIDED:
        return score_of_outcome(thread, node, outcome)
    if node.ply >= MAX_PLY:
        return score_at_max_ply(thread, node)
    forced = is_forced(pos)
    static_eval = corrected_eval(thread, node)
    # Stand pat. Most nodes end here, so this comes before the slow transposition table probe.
    if not forced and static_eval >= beta:
        return static_eval
    tt_probe(thread.tt, pos.key, node.ply, entry)
    if beta - alpha == 1 and is_tt_cutoff(entry, pos, 0, beta):
        return entry.score

    # A forced side cannot stand pat. Only one in check can lack a move, which is mate.
    best_score = node.ply - MATE
    if not forced:
        best_score = (
            entry.score
            if bound_decides(entry, static_eval) and not is_mate(entry.score)
            else static_eval
        )
    # Futility: from this far below alpha, an even trade will not do.
    must_gain = not forced and best_score + thread.margins.quiescence_futility <= alpha

    best_move = NO_MOVE
    searched = 0
    init_picker(picker, node, entry.move, forced, should_try_forcing_moves(thread, node), must_gain)
    while best_score < beta:
        move = next_move(picker, thread, node)
        if not move or (picker.stage == STAGE_BAD_NOISY and best_score > -MATE_BOUND):
            break
        if not forced and should_skip_capture(thread, node, move, searched, alpha - static_eval):
            continue
        searched += 1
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
        if best_score > -MATE_BOUND and is_one_move_enough(thread, node):
            break

    entry.move = best_move
    entry.score = best_score
    entry.depth = 0
    entry.bound = LOWER_BOUND if best_score >= beta else UPPER_BOUND
    tt_store(thread.tt, pos.key, node.ply, entry)
    return best_score


@inline
def start_qsearch(thread: ThreadData, node: Node, alpha: Score, beta: Score) -> Score:
    if VARIANT != STANDARD:
        thread.horizon_ply = node.ply
    return qsearch(thread, node, alpha, beta)
