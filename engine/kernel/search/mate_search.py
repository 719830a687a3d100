"""Proves short mates by trying every move, since the main search prunes and can overlook one.

It serves standard chess only.
"""

from ..board.moves import MAX_MOVES, Move
from ..board.types import UNDECIDED
from ..dialect import Int, array, kernel
from ..variants.rules import count_moves, generate_moves
from .game_end import outcome_before_moves
from .stack import Node, ThreadData, is_root_move, make_child, should_stop, update_pv


@kernel
def forces_mate(thread: ThreadData, node: Node, moves_left: Int) -> bool:
    """Return whether the side to move mates within this many moves, and set the PV if so."""
    moves = array(Move, MAX_MOVES)
    for index in range(generate_moves(node.pos, moves)):
        if node.ply > 0 or is_root_move(thread, moves[index]):
            make_child(thread, node, moves[index])
            if is_forcibly_mated(thread, node.child, moves_left - 1):
                update_pv(node, moves[index])
                return True
    return False


@kernel
def is_forcibly_mated(thread: ThreadData, node: Node, enemy_moves_left: Int) -> bool:
    """Return whether every defence is mated. The PV is the longest one found."""
    moves = array(Move, MAX_MOVES)
    node.pv_length = 0
    if not enemy_moves_left:
        return node.pos.checkers != 0 and count_moves(node.pos) == 0
    if should_stop(thread) or outcome_before_moves(thread, node) != UNDECIDED:
        return False
    count = generate_moves(node.pos, moves)
    for index in range(count):
        make_child(thread, node, moves[index])
        is_drawn = outcome_before_moves(thread, node.child) != UNDECIDED
        if is_drawn or not forces_mate(thread, node.child, enemy_moves_left):
            return False
        if node.child.pv_length >= node.pv_length:
            update_pv(node, moves[index])
    return count > 0 or node.pos.checkers != 0
