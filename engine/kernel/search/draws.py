"""Draws by rule."""

from ..board.bitboards import LIGHT_SQUARES, has_several
from ..board.movegen import generate_moves
from ..board.moves import MAX_MOVES, Move
from ..board.position import Position
from ..board.types import BISHOP, FIFTY_MOVES, KNIGHT, PAWN, QUEEN, ROOK, Score
from ..dialect import Int, array, inline, kernel
from .stack import Node, ThreadData


@kernel
def count_moves(pos: Position) -> Int:
    moves = array(Move, MAX_MOVES)
    return generate_moves(pos, moves)


@inline
def has_insufficient_material(pos: Position) -> bool:
    """Mate is impossible with a lone knight, or with bishops on one colour only."""
    if pos.by_type[PAWN] | pos.by_type[ROOK] | pos.by_type[QUEEN]:
        return False
    bishops = pos.by_type[BISHOP]
    if pos.by_type[KNIGHT]:
        return not has_several(pos.by_type[KNIGHT] | bishops)
    return not (bishops & LIGHT_SQUARES and bishops & ~LIGHT_SQUARES)


@inline
def is_repetition(thread: ThreadData, node: Node) -> bool:
    """One repetition inside the search is a draw. One of the game's positions needs two."""
    repeats = 0
    for plies_back in range(4, node.pos.reversible_plies + 1, 2):
        if thread.keys[FIFTY_MOVES + node.ply - plies_back] == node.pos.key:
            repeats += 1
            if plies_back < node.ply or repeats == 2:
                return True
    return False


@inline
def draw_score(thread: ThreadData, node: Node) -> Score:
    return thread.draw_scores[node.pos.side]


@inline
def is_draw(thread: ThreadData, node: Node) -> bool:
    pos = node.pos
    if pos.halfmove_clock >= FIFTY_MOVES:
        # Mate on the hundredth halfmove still wins.
        return not pos.checkers or count_moves(pos) > 0
    return is_repetition(thread, node) or has_insufficient_material(pos)
