"""Scores every legal move at several depths, which is what the move predictor sees of tactics.

The result is a table with a row for each move. One more row, for the null move, shows what the
opponent threatens. All scores are for the side to move at the root.
"""

from typing import Final

from ..board.moves import MAX_MOVES, NO_MOVE, Move, is_noisy
from ..board.types import FIFTY_MOVES, INFINITE, MATE, UNDECIDED, Score
from ..dialect import I16, I64, Array, Int, array, cast, inline, kernel, tail
from ..search.game_end import outcome_of, score_of_outcome
from ..search.mate_search import forces_mate
from ..search.negamax import negamax
from ..search.quiescence import qsearch
from ..search.stack import Node, ThreadData, make_child
from ..search.static_eval import corrected_eval, raw_eval
from ..variants.rules import generate_moves
from .score_columns import (
    ROW_DEEP,
    ROW_DEPTH,
    ROW_LENGTH,
    ROW_MEDIUM,
    ROW_MOVE,
    ROW_REPEATS,
    ROW_REPLY,
    ROW_STATIC,
    ROW_THREAT,
)

SHALLOW_DEPTH: Final[Int] = 2
MEDIUM_DEPTH: Final[Int] = 4
MAX_SCORED_DEPTH: Final[Int] = 12
# A move is searched a ply less deep for each such loss against the best, down to MAX_LAG plies.
LOSS_PER_PLY: Final[Score] = 40
MAX_LAG: Final[Int] = 4


@inline
def row_at(rows: Array[I16], index: Int) -> Array[I16]:
    return tail(rows, index * ROW_LENGTH)


@inline
def move_in(row: Array[I16], column: Int) -> Move:
    """Read a move, whose top bit is the sign of the number that stores it."""
    return row[column] & 0xFFFF


@kernel
def best_in_column(rows: Array[I16], count: Int, column: Int) -> Score:
    best: Score = -INFINITE
    for index in range(count):
        best = max(best, row_at(rows, index)[column])
    return best


@inline
def has_occurred(thread: ThreadData, node: Node) -> bool:
    for plies_back in range(4, node.pos.reversible_plies + 1, 2):
        if thread.keys[FIFTY_MOVES + node.ply - plies_back] == node.pos.key:
            return True
    return False


@inline
def score_after_pass(thread: ThreadData, node: Node) -> Score:
    """Return the score for the side that has just moved, if it could move again."""
    make_child(thread, node, NO_MOVE)
    if forces_mate(thread, node.child, 1):
        return MATE - node.child.ply - 1
    return qsearch(thread, node.child, -INFINITE, INFINITE)


@kernel
def start_row(thread: ThreadData, row: Array[I16], move: Move) -> None:
    """Fill the row as far as it can be without a search."""
    child = thread.stack[1]
    make_child(thread, thread.stack[0], move)
    outcome = outcome_of(thread, child)
    is_over = outcome != UNDECIDED
    score = -(score_of_outcome(thread, child, outcome) if is_over else raw_eval(thread, child))
    for column in range(ROW_STATIC, ROW_DEEP + 1):
        row[column] = score
    row[ROW_MOVE] = cast(I16, move)
    row[ROW_DEPTH] = MAX_SCORED_DEPTH if is_over else 0
    row[ROW_REPLY] = NO_MOVE
    row[ROW_REPEATS] = has_occurred(thread, child)
    row[ROW_THREAT] = score
    if not is_over and not child.pos.checkers:
        row[ROW_THREAT] = score_after_pass(thread, child)


@kernel
def deepen_row(thread: ThreadData, row: Array[I16]) -> None:
    """Search the row's move one ply deeper. A search that is stopped leaves the row as it was."""
    child = thread.stack[1]
    depth: Int = row[ROW_DEPTH] + 1
    if depth > MAX_SCORED_DEPTH:
        return
    thread.root_depth = depth
    make_child(thread, thread.stack[0], move_in(row, ROW_MOVE))
    score = -negamax(thread, child, -INFINITE, INFINITE, depth - 1, False)
    if thread.stopped:
        return
    first = ROW_DEEP if depth > MEDIUM_DEPTH else min(ROW_STATIC + depth, ROW_MEDIUM)
    for column in range(first, ROW_DEEP + 1):
        row[column] = score
    row[ROW_DEPTH] = depth
    row[ROW_REPLY] = cast(I16, child.pv[0] if child.pv_length else NO_MOVE)


@kernel
def next_row_to_deepen(rows: Array[I16], count: Int) -> Int:
    """Return the row that lags furthest behind the depth that its score deserves, or -1."""
    best = best_in_column(rows, count, ROW_DEEP)
    chosen = -1
    lowest: Int = INFINITE
    for index in range(count):
        row = row_at(rows, index)
        # A sacrifice looks bad at first, so a capture is not left as far behind.
        max_lag = MAX_LAG - is_noisy(move_in(row, ROW_MOVE))
        lag = min(best - row[ROW_DEEP], max_lag * LOSS_PER_PLY)
        priority = row[ROW_DEPTH] * LOSS_PER_PLY + lag
        if priority < lowest and row[ROW_DEPTH] < MAX_SCORED_DEPTH:
            chosen = index
            lowest = priority
    return chosen


@kernel
def score_moves(thread: ThreadData, rows: Array[I16], enough_nodes: Int) -> Int:
    """Fill `rows`, which has room for MAX_MOVES + 1, and return the number of legal moves.

    No move is deepened past SHALLOW_DEPTH once `enough_nodes` are spent.
    """
    moves = array(Move, MAX_MOVES + 1)
    root = thread.stack[0]
    root.static_eval = corrected_eval(thread, root)
    count = generate_moves(root.pos, moves)
    if not count:
        return 0
    # A side in check cannot pass, so its first move stands in for the null move.
    moves[count] = moves[0] if root.pos.checkers else NO_MOVE
    for index in range(count + 1):
        start_row(thread, row_at(rows, index), moves[index])
    for _ in range(SHALLOW_DEPTH):
        for index in range(count + 1):
            deepen_row(thread, row_at(rows, index))
    while count > 1 and thread.nodes < enough_nodes and not thread.stopped:
        index = next_row_to_deepen(rows, count)
        if index < 0:
            break
        deepen_row(thread, row_at(rows, index))
    return count


@kernel
def deepen_evenly(thread: ThreadData, rows: Array[I16], count: Int, enough_nodes: I64) -> None:
    """Go on with some rows that `score_moves` has written, always with the shallowest."""
    while thread.nodes < enough_nodes and not thread.stopped:
        shallowest = rows
        for index in range(count):
            if row_at(rows, index)[ROW_DEPTH] < shallowest[ROW_DEPTH]:
                shallowest = row_at(rows, index)
        if shallowest[ROW_DEPTH] == MAX_SCORED_DEPTH:
            return
        deepen_row(thread, shallowest)
