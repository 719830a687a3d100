"""Counts the leaves of the move tree, to prove the rules and to time them."""

from ..dialect import U64, Int, array, kernel
from .make_move import play_move
from .movegen import list_moves
from .moves import MAX_MOVES, Move
from .position import Position


@kernel
def count_leaves(pos: Position, depth: Int) -> U64:
    """For a depth of at least 1."""
    moves = array(Move, MAX_MOVES)
    child = Position()
    count = list_moves(pos, moves)
    if depth == 1:
        return count
    leaves: U64 = 0
    for index in range(count):
        play_move(child, pos, moves[index])
        leaves += count_leaves(child, depth - 1)
    return leaves
