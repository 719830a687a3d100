"""The data of one search thread: its stack of nodes, its histories and its limits."""

from __future__ import annotations

from typing import Final

from ..board.make_move import key_after
from ..board.moves import MAX_MOVES, NO_MOVE, Move
from ..board.position import Position
from ..board.types import COLOURS, FIFTY_MOVES, MAX_PLY, NO_SCORE, Key, Score
from ..board.variant import STANDARD, VARIANT
from ..dialect import I16, I64, Array, Int, array, clear, inline, kernel, struct
from ..eval.classical import Evaluator
from ..intrinsics import now_ns, read_shared
from ..nnue.accumulator import Network
from ..nnue.inference import is_known_ending
from ..variants.rules import make_move_or_null
from .eval_cache import EvalCache, prefetch_eval_cache
from .history_tables import Corrections, History, piece_to
from .margins import Margins
from .transposition import TranspositionTable, TTEntry, tt_clear, tt_prefetch
from .visit_log import VisitLog

# About a third of a millisecond.
NODES_BETWEEN_POLLS: Final[Int] = 1024
MAX_TRIED_MOVES: Final[Int] = 32


@struct
class Node:
    """One entry of the search stack: the data of one ply that parents and children also read."""

    pos = Position()
    parent: Node
    child: Node
    ply: Int
    # The move that led here, which is NO_MOVE at the root and after a null move.
    last_move: Move
    last_piece_to: Int
    # The row of the continuation history for moves that follow `last_move`.
    continuation: Array[I16]
    # The corrected static eval, or NO_SCORE if the side to move is forced.
    static_eval: Score
    # While this node's search is a reduced one, the reduction in 1024ths of a ply.
    reduction: Int
    # The accumulator is updated lazily, when the position is first evaluated.
    accumulator: Array[I16]
    has_accumulator: bool
    # This is a PV node, or was one when its transposition table entry was written.
    tt_pv: bool
    killer: Move
    # The place of `last_move` in the parent's move loop, from 1, and its history. Otherwise 0.
    last_move_count: Int
    last_move_history: Int
    # A singular search leaves this move out.
    excluded_move: Move
    # The number of beta cutoffs at this node and its earlier siblings.
    cutoff_count: Int
    pv = array(Move, MAX_PLY)
    pv_length: Int


@struct
class NodeState:
    """The local variables of one call of `negamax`, which its steps share."""

    alpha: Score
    beta: Score
    depth: Int
    is_pv: bool
    cut_node: bool
    tt_entry = TTEntry()

    # The static eval, or the TT score where its bound makes that better. A forced side has none.
    estimate: Score
    # The static eval is higher than it was on this side's last turn.
    improving: bool

    best_score: Score
    best_move: Move
    # The number of moves picked so far, including those that were pruned.
    move_count: Int
    # The moves that were searched and did not raise alpha. A cutoff penalises their history.
    tried = array(Move, MAX_TRIED_MOVES)
    tried_count: Int


@struct
class ThreadData:
    stack = array(Node, MAX_PLY + 1)
    # A sentinel that is the root's parent and its own, so any node can look back without a test.
    before_root = Node()
    # The keys of the game's positions and then the current line's. The root's is at FIFTY_MOVES.
    keys = array(Key, FIFTY_MOVES + MAX_PLY + 1)
    tt = TranspositionTable()
    eval_cache = EvalCache()
    history = History()
    # A helper thread points to the main thread's, and leaves its own unused.
    corrections: Corrections
    own_corrections = Corrections()
    evaluator = Evaluator()
    network = Network()
    margins = Margins()
    visit_log = VisitLog()
    # No null move is tried before this ply, while one is being verified.
    null_move_min_ply: Int
    # The ply at which the present quiescence search began.
    horizon_ply: Int

    # Whether the root's side gives odds, its non-pawn material, and each side's score for a draw.
    gives_odds: bool
    root_material: Int
    draw_scores = array(Score, COLOURS)

    root_moves = array(Move, MAX_MOVES)
    root_move_count: Int
    root_depth: Int
    # The best root move's score and node count, which survive an iteration that is cut short.
    root_score: Score
    best_move_nodes: I64

    nodes: I64
    seldepth: Int
    node_limit: I64
    next_poll: I64
    # Other threads move the deadline, to stop the search or to give it a clock.
    deadline_ns: Array[I64]
    stopped: bool


@kernel
def init_stack(thread: ThreadData) -> None:
    thread.corrections = thread.own_corrections
    thread.before_root.parent = thread.before_root
    thread.before_root.static_eval = NO_SCORE
    for ply in range(MAX_PLY + 1):
        node = thread.stack[ply]
        node.ply = ply
        node.child = thread.stack[min(ply + 1, MAX_PLY)]
        node.parent = thread.stack[max(ply - 1, 0)]
    thread.stack[0].parent = thread.before_root
    thread.stack[0].continuation = thread.before_root.continuation = thread.history.continuation[0]


@kernel
def forget_searches(thread: ThreadData) -> None:
    """Clear all that earlier searches have left, so that the next one does not depend on them."""
    clear(thread.history)
    clear(thread.corrections)
    clear(thread.eval_cache)
    tt_clear(thread.tt)
    for ply in range(MAX_PLY + 1):
        thread.stack[ply].killer = NO_MOVE
        thread.stack[ply].cutoff_count = 0


@inline
def make_child(thread: ThreadData, node: Node, move: Move) -> None:
    """Make a legal move, or a null move for NO_MOVE, into the next entry of the stack."""
    child = node.child
    child.last_move = move
    child.has_accumulator = False
    child.reduction = 0
    child.last_move_count = child.last_move_history = 0
    child.last_piece_to = piece_to(node.pos, move) if move else 0
    child.continuation = thread.history.continuation[child.last_piece_to]
    prefetch_eval_cache(thread.eval_cache, key_after(node.pos, move))
    make_move_or_null(child.pos, node.pos, move)
    # The TT is probed only after the static eval, and a prefetch any sooner would stall the move.
    tt_prefetch(thread.tt, child.pos.key)
    thread.keys[FIFTY_MOVES + child.ply] = child.pos.key
    thread.nodes += 1


@inline
def should_stop(thread: ThreadData) -> bool:
    if thread.nodes >= thread.next_poll:
        thread.next_poll = min(thread.nodes + NODES_BETWEEN_POLLS, thread.node_limit)
        if thread.nodes >= thread.node_limit or now_ns() >= read_shared(thread.deadline_ns):
            thread.stopped = True
    return thread.stopped


@inline
def may_extend(thread: ThreadData, node: Node) -> bool:
    """Extensions stop at twice the root's depth, or they could go on for ever.

    A known ending has none. So many of its moves seem singular that the search would lose the depth
    that it needs to find the mate.
    """
    is_known = VARIANT == STANDARD and is_known_ending(node.pos)
    return 0 < node.ply < 2 * thread.root_depth and not is_known


@inline
def update_pv(node: Node, move: Move) -> None:
    """Set the node's PV to this move followed by the child's PV."""
    node.pv[0] = move
    for index in range(node.child.pv_length):
        node.pv[index + 1] = node.child.pv[index]
    node.pv_length = node.child.pv_length + 1


@inline
def is_root_move(thread: ThreadData, move: Move) -> bool:
    index = 0
    while index < thread.root_move_count and thread.root_moves[index] != move:
        index += 1
    return index < thread.root_move_count
