"""What one thread knows while it searches: the line that it is in, and its limits."""

from __future__ import annotations

from typing import Final

from ..board.make_move import likely_key_after, play_move_or_pass
from ..board.moves import MAX_MOVES, Move
from ..board.position import Position
from ..board.types import FIFTY_MOVES, MAX_PLY, NO_SCORE, Key, Score
from ..dialect import I16, I64, U64, Array, Int, array, inline, kernel, struct
from ..eval.classical import Evaluator
from ..intrinsics import now_ns, read_shared
from ..nnue.accumulator import Network
from .eval_cache import ScoreCache, prefetch_score
from .history import History, arrival_of
from .margins import Margins
from .transposition import Entry, Table, prefetch_entry

# About a third of a millisecond.
NODES_BETWEEN_POLLS: Final[Int] = 1024
MAX_BLAMED_MOVES: Final[Int] = 32


@struct
class Node:
    """One ply of the line being searched."""

    pos = Position()
    parent: Node
    child: Node
    ply: Int
    # The move that led here, which is NO_MOVE at the root and after a null move.
    last_move: Move
    last_arrival: Int
    # The continuation history of moves that follow that one.
    follow_ups: Array[I16]
    # NO_SCORE in check.
    evaluation: Score
    # The network's hidden sums, which are brought up to date only when they are needed.
    sums: Array[I16]
    has_sums: bool
    killer: Move
    # A singular search leaves this move out.
    excluded: Move
    # Among this node and its earlier siblings.
    cutoffs: Int
    line = array(Move, MAX_PLY)
    line_length: Int


@struct
class Visit:
    alpha: Score
    beta: Score
    depth: Int
    is_pv: bool
    # Now, or when the table's entry was written.
    was_pv: bool
    expects_cutoff: bool
    entry = Entry()

    # The best guess at the true score. It is not set in check.
    estimate: Score
    # The evaluation is higher than it was on this side's last turn.
    improving: bool

    best: Score
    best_move: Move
    # Moves handed out so far, including those that were pruned.
    move_count: Int
    # Those that were searched and did not raise alpha.
    failed = array(Move, MAX_BLAMED_MOVES)
    failures: Int


@struct
class Search:
    path = array(Node, MAX_PLY + 1)
    # The root's parent, and its own, so that any node can look back without a test.
    before_root = Node()
    # The game's positions before the root, then the line's, with the root's at FIFTY_MOVES.
    keys = array(Key, FIFTY_MOVES + MAX_PLY + 1)
    table = Table()
    scores = ScoreCache()
    history = History()
    evaluator = Evaluator()
    network = Network()
    margins = Margins()
    # No null move is tried before this ply, while one is being verified.
    null_move_from_ply: Int

    # A weaker level looks no further than this ply, and errs by up to this much.
    horizon: Int
    misjudgement: Score
    misjudgement_seed: U64

    root_moves = array(Move, MAX_MOVES)
    root_move_count: Int
    root_depth: Int
    # Of the root's line, which may come from an iteration that was cut short.
    root_score: Score
    root_line_nodes: I64

    nodes: I64
    deepest_ply: Int
    node_limit: I64
    next_poll: I64
    # Other threads move the deadline, to stop the search or to give it a clock.
    deadline_ns: Array[I64]
    stopped: bool


@kernel
def link_path(search: Search) -> None:
    search.before_root.parent = search.before_root
    search.before_root.evaluation = NO_SCORE
    for ply in range(MAX_PLY + 1):
        node = search.path[ply]
        node.ply = ply
        node.child = search.path[min(ply + 1, MAX_PLY)]
        node.parent = search.path[max(ply - 1, 0)]
    search.path[0].parent = search.before_root
    search.path[0].follow_ups = search.before_root.follow_ups = search.history.continuation[0]


@inline
def descend(search: Search, node: Node, move: Move) -> None:
    """Set up the child, after a legal move or, with NO_MOVE, after a pass."""
    child = node.child
    child.last_move = move
    child.has_sums = False
    child.last_arrival = arrival_of(node.pos, move) if move else 0
    child.follow_ups = search.history.continuation[child.last_arrival]
    key = likely_key_after(node.pos, move)
    prefetch_score(search.scores, key)
    prefetch_entry(search.table, key)
    play_move_or_pass(child.pos, node.pos, move)
    search.keys[FIFTY_MOVES + child.ply] = child.pos.key
    search.nodes += 1


@inline
def must_stop(search: Search) -> bool:
    if search.nodes >= search.next_poll:
        search.next_poll = min(search.nodes + NODES_BETWEEN_POLLS, search.node_limit)
        if search.nodes >= search.node_limit or now_ns() >= read_shared(search.deadline_ns):
            search.stopped = True
    return search.stopped


@inline
def extend_line(node: Node, move: Move) -> None:
    """Make the node's best line this move, and then the child's."""
    node.line[0] = move
    for index in range(node.child.line_length):
        node.line[index + 1] = node.child.line[index]
    node.line_length = node.child.line_length + 1


@inline
def is_root_move(search: Search, move: Move) -> bool:
    index = 0
    while index < search.root_move_count and search.root_moves[index] != move:
        index += 1
    return index < search.root_move_count
