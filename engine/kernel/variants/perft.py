"""Counts the leaves of the move tree, to prove the rules and to time them."""

from ..board.moves import MAX_MOVES, Move
from ..board.position import Position
from ..dialect import U64, Int, array, kernel
from .rules import generate_moves, make_move


@kernel
def perft(pos: Position, depth: Int) -> U64:
    """Count the legal move sequences of this length, which must be at least 1."""
    moves = array(Move, MAX_MOVES)
    child = Position()
    count = generate_moves(pos, moves)
    if depth == 1:
        return count
    leaves: U64 = 0
    for index in range(count):
        make_move(child, pos, moves[index])
        leaves += perft(child, depth - 1)
    return leaves
