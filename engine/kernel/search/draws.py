"""Draws by rule."""

from ..board.bitboards import LIGHT_SQUARES, has_several
from ..board.movegen import list_moves
from ..board.moves import MAX_MOVES, Move
from ..board.position import Position
from ..board.types import BISHOP, FIFTY_MOVES, KNIGHT, PAWN, QUEEN, ROOK
from ..dialect import Int, array, inline, kernel
from .stack import Node, Search


@kernel
def count_moves(pos: Position) -> Int:
    moves = array(Move, MAX_MOVES)
    return list_moves(pos, moves)


@inline
def has_insufficient_material(pos: Position) -> bool:
    """No series of moves can mate: a lone knight, or bishops that all stand on one colour."""
    if pos.kinds[PAWN] | pos.kinds[ROOK] | pos.kinds[QUEEN]:
        return False
    bishops = pos.kinds[BISHOP]
    if pos.kinds[KNIGHT]:
        return not has_several(pos.kinds[KNIGHT] | bishops)
    return not (bishops & LIGHT_SQUARES and bishops & ~LIGHT_SQUARES)


@inline
def is_repetition(search: Search, node: Node) -> bool:
    """Once after the root is enough, since what can be repeated once can be repeated twice."""
    repeats = 0
    for plies_back in range(4, node.pos.reversible_plies + 1, 2):
        if search.keys[FIFTY_MOVES + node.ply - plies_back] == node.pos.key:
            repeats += 1
            if plies_back < node.ply or repeats == 2:
                return True
    return False


@inline
def is_draw(search: Search, node: Node) -> bool:
    pos = node.pos
    if pos.halfmove_clock >= FIFTY_MOVES:
        # Mate on the hundredth halfmove still wins.
        return not pos.checkers or count_moves(pos) > 0
    return is_repetition(search, node) or has_insufficient_material(pos)
