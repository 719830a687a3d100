"""Plays out captures, promotions and checks, so that only quiet positions are judged."""

from .dialect import kernel
from .draws import is_draw
from .judgement import judge
from .moves import NO_MOVE
from .picker import STAGE_BAD_NOISY, Picker, next_move, start_picking
from .tree import Node, Search, descend, must_stop
from .types import DRAW, MATE, MAX_PLY, Score


@kernel
def quiesce(search: Search, node: Node, alpha: Score, beta: Score) -> Score:
    picker = Picker()
    node.line_length = 0
    search.deepest_ply = max(search.deepest_ply, node.ply)
    if must_stop(search) or is_draw(search, node):
        return DRAW
    if node.ply == MAX_PLY:
        return judge(search, node)

    # A side in check cannot stand pat: every evasion is tried, and having none is mate.
    in_check = node.pos.checkers != 0
    best = node.ply - MATE if in_check else judge(search, node)
    start_picking(picker, node, NO_MOVE, in_check)
    while best < beta:
        move = next_move(picker, search, node)
        if not move or (picker.stage == STAGE_BAD_NOISY and not in_check):
            break
        descend(search, node, move)
        best = max(best, -quiesce(search, node.child, -beta, -max(alpha, best)))
        if search.stopped:
            return DRAW
    return best
