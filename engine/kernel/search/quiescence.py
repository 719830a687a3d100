"""Plays out captures, promotions and check evasions, so that only quiet positions are judged."""

from ..board.moves import NO_MOVE
from ..board.types import DRAW, MATE, MATE_BOUND, Score, is_mate
from ..dialect import inline, kernel
from .draws import count_moves, is_draw
from .move_picker import STAGE_BAD_NOISY, Picker, next_move, start_picking
from .stack import Node, Search, descend, extend_line, must_stop
from .static_eval import judge, raw_evaluation
from .transposition import LOWER_BOUND, UPPER_BOUND, Entry, probe, proves, settles, store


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
    evaluation = judge(search, node)
    # Most nodes end here, too cheaply to be worth waiting for the table.
    if not pos.checkers and evaluation >= beta:
        return evaluation
    probe(search.table, pos.key, node.ply, entry)
    if beta - alpha == 1 and settles(entry, pos, 0, beta):
        return entry.score

    # A side in check cannot stand pat, and having no evasion is mate.
    best = node.ply - MATE
    if not pos.checkers:
        best = entry.score if proves(entry, evaluation) and not is_mate(entry.score) else evaluation
    # Futility: from this far below alpha, an even trade will not do.
    must_gain = not pos.checkers and best + search.margins.quiescence_futility <= alpha

    best_move = NO_MOVE
    start_picking(picker, node, entry.move, pos.checkers != 0, must_gain)
    while best < beta:
        move = next_move(picker, search, node)
        if not move or (picker.stage == STAGE_BAD_NOISY and best > -MATE_BOUND):
            break
        descend(search, node, move)
        score = -quiesce(search, node.child, -beta, -max(alpha, best))
        if search.stopped:
            return DRAW
        if score > max(alpha, best):
            best_move = move
            if beta - alpha > 1:
                extend_line(node, move)
        best = max(best, score)
        # One way out of check is enough to show that it is not mate.
        picker.wants_quiet &= best <= -MATE_BOUND

    entry.move = best_move
    entry.score = best
    entry.depth = 0
    entry.bound = LOWER_BOUND if best >= beta else UPPER_BOUND
    store(search.table, pos.key, node.ply, entry)
    return best
