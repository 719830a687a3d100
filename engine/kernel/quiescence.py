"""Plays out captures, promotions and check evasions, so that only quiet positions are judged."""

from .dialect import inline, kernel
from .draws import count_moves, is_draw
from .judgement import corrected, raw_evaluation, recall_evaluation
from .moves import NO_MOVE, Move, target_of
from .picker import STAGE_BAD_NOISY, Picker, next_move, start_picking
from .see import wins_at_least
from .table import LOWER_BOUND, UPPER_BOUND, Entry, probe, proves, settles, store
from .tree import Node, Search, descend, must_stop
from .types import DRAW, MATE, MATE_BOUND, Score, is_mate


@inline
def is_futile_capture(search: Search, node: Node, move: Move, shortfall: Score) -> bool:
    """With the evaluation far below alpha, an even trade will not do. A recapture still may."""
    if shortfall < search.margins.quiescence_futility or target_of(move) == target_of(
        node.last_move
    ):
        return False
    return not wins_at_least(node.pos, move, 1)


@inline
def score_at_horizon(search: Search, node: Node) -> Score:
    """Even the shortest sight knows a mate when it stands on the board."""
    if node.pos.checkers and not count_moves(node.pos):
        return node.ply - MATE
    return raw_evaluation(search, node)


@kernel
def quiesce(search: Search, node: Node, alpha: Score, beta: Score) -> Score:
    picker = Picker()
    entry = Entry()
    pos = node.pos
    node.line_length = 0
    search.deepest_ply = max(search.deepest_ply, node.ply)
    if must_stop(search) or is_draw(search, node):
        return DRAW
    if node.ply >= search.horizon:
        return score_at_horizon(search, node)
    probe(search.table, pos.key, node.ply, entry)
    if beta - alpha == 1 and settles(entry, pos, 0, beta):
        return entry.score

    # A side in check cannot stand pat, and having no evasion is mate.
    best = node.ply - MATE
    if not pos.checkers:
        entry.evaluation = recall_evaluation(search, node, entry)
        best = corrected(search, node, entry.evaluation)
        if proves(entry, best) and not is_mate(entry.score):
            best = entry.score
    standing = best

    best_move = NO_MOVE
    start_picking(picker, node, entry.move, pos.checkers != 0)
    while best < beta:
        move = next_move(picker, search, node)
        if not move or (picker.stage == STAGE_BAD_NOISY and best > -MATE_BOUND):
            break
        if not pos.checkers and is_futile_capture(search, node, move, alpha - standing):
            best = max(best, min(standing + search.margins.quiescence_futility, alpha))
            continue
        descend(search, node, move)
        score = -quiesce(search, node.child, -beta, -max(alpha, best))
        if search.stopped:
            return DRAW
        best_move = move if score > max(alpha, best) else best_move
        best = max(best, score)
        # One way out of check is enough to show that it is not mate.
        picker.wants_quiet &= best <= -MATE_BOUND

    entry.move = best_move
    entry.score = best
    entry.depth = 0
    entry.bound = LOWER_BOUND if best >= beta else UPPER_BOUND
    store(search.table, pos.key, node.ply, entry)
    return best
