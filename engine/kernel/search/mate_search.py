"""Proves short mates by trying everything. The main search prunes, and can overlook one."""

from ..board.movegen import list_moves
from ..board.moves import MAX_MOVES, Move
from ..dialect import Int, array, kernel
from .draws import count_moves, is_draw
from .stack import Node, Search, descend, extend_line, is_root_move, must_stop


@kernel
def forces_mate(search: Search, node: Node, moves_left: Int) -> bool:
    moves = array(Move, MAX_MOVES)
    for index in range(list_moves(node.pos, moves)):
        if node.ply > 0 or is_root_move(search, moves[index]):
            descend(search, node, moves[index])
            if is_doomed(search, node.child, moves_left - 1):
                extend_line(node, moves[index])
                return True
    return False


@kernel
def is_doomed(search: Search, node: Node, enemy_moves_left: Int) -> bool:
    """The line that is kept is the longest defence found."""
    moves = array(Move, MAX_MOVES)
    node.line_length = 0
    if not enemy_moves_left:
        return node.pos.checkers != 0 and count_moves(node.pos) == 0
    if must_stop(search) or is_draw(search, node):
        return False
    count = list_moves(node.pos, moves)
    for index in range(count):
        descend(search, node, moves[index])
        if is_draw(search, node.child) or not forces_mate(search, node.child, enemy_moves_left):
            return False
        if node.child.line_length >= node.line_length:
            extend_line(node, moves[index])
    return count > 0 or node.pos.checkers != 0
