"""Principal variation search."""

from typing import Final

from .dialect import Array, Int, array, inline, kernel
from .draws import is_draw
from .history import nudge, quiet_counter
from .moves import NO_MOVE, Move, is_noisy
from .picker import Picker, next_move, start_picking
from .quiescence import quiesce
from .table import EXACT, LOWER_BOUND, UPPER_BOUND, probe, proves, store
from .tree import Node, Search, descend, extend_line, is_root_move, must_stop
from .types import DRAW, INFINITE, MATE, MAX_PLY, NO_SCORE, Score

MAX_BLAMED_MOVES: Final[Int] = 32
# The key omits the halfmove clock, so near the fifty-move limit a stored score may be stale.
TABLE_CUTOFF_MAX_CLOCK: Final[Int] = 90


@inline
def reward_quiet_move(
    search: Search, node: Node, move: Move, depth: Int, failed: Array[Move], failures: Int
) -> None:
    node.killer = move
    bonus = min(150 * depth, 1500)
    nudge(quiet_counter(search.history, node.pos, move), bonus)
    for index in range(failures):
        nudge(quiet_counter(search.history, node.pos, failed[index]), -bonus)


@kernel
def negamax(search: Search, node: Node, alpha: Score, beta: Score, depth: Int) -> Score:
    picker = Picker()
    failed = array(Move, MAX_BLAMED_MOVES)
    if depth <= 0 or node.ply == MAX_PLY:
        return quiesce(search, node, alpha, beta)
    pos = node.pos
    entry = node.entry
    is_root = node.ply == 0
    is_pv = beta - alpha > 1
    node.line_length = 0
    if not is_root:
        if must_stop(search) or is_draw(search, node):
            return DRAW
        # No line from here can beat a shorter mate that is already known.
        alpha = max(alpha, node.ply - MATE)
        beta = min(beta, MATE - node.ply - 1)
        if alpha >= beta:
            return alpha

    probe(search.table, pos.key, node.ply, entry)
    is_trusted = entry.depth >= depth and pos.halfmove_clock < TABLE_CUTOFF_MAX_CLOCK
    if not is_pv and not is_root and is_trusted and proves(entry, beta):
        return entry.score

    best = -INFINITE
    best_move = NO_MOVE
    searched = 0
    failures = 0
    node.child.killer = NO_MOVE
    start_picking(picker, node, search.root_moves[0] if is_root else entry.move, True)
    while best < beta:
        move = next_move(picker, search, node)
        if not move:
            break
        if is_root and not is_root_move(search, move):
            continue
        descend(search, node, move)
        score = INFINITE
        if searched:
            score = -negamax(search, node.child, -alpha - 1, -alpha, depth - 1)
        if not searched or (is_pv and score > alpha):
            score = -negamax(search, node.child, -beta, -alpha, depth - 1)
        # After a stop the score means nothing, and must leave no trace.
        if search.stopped:
            return DRAW
        searched += 1
        best = max(best, score)
        if score > alpha:
            alpha = score
            best_move = move
            extend_line(node, move)
            if is_root:
                search.root_score = score
        elif not is_noisy(move) and failures < MAX_BLAMED_MOVES:
            failed[failures] = move
            failures += 1

    if not searched:
        return node.ply - MATE if pos.checkers else DRAW
    if best >= beta and not is_noisy(best_move):
        reward_quiet_move(search, node, best_move, depth, failed, failures)
    entry.move = best_move
    entry.score = best
    entry.evaluation = NO_SCORE
    entry.depth = depth
    entry.bound = LOWER_BOUND if best >= beta else EXACT if best_move else UPPER_BOUND
    entry.was_pv = is_pv
    store(search.table, pos.key, node.ply, entry)
    return best
