"""Reads and updates the quiet, capture and continuation histories for a node's moves."""

from typing import Final

from ..board.moves import Move, is_noisy
from ..board.types import KING, NO_SCORE, PAWN, SQUARES, piece_of
from ..dialect import I16, Array, Int, inline, kernel, tail
from ..intrinsics import divide, prefetch_i16
from ..variants.rules import find_threats
from .history_tables import (
    capture_history_entry,
    pawn_history_row,
    piece_to,
    quiet_history_entry,
    update_history,
)
from .stack import Node, NodeState, ThreadData

# The history bonus stops growing at this depth.
MAX_BONUS_DEPTH: Final[Int] = 9
MAX_STATIC_EVAL_BONUS: Final[Int] = 1200
ENTRIES_PER_CACHE_LINE: Final[Int] = 32


@inline
def prefetch_continuation_history(node: Node) -> None:
    """The continuation history is too large to stay in the nearer caches."""
    ours = tail(node.continuation, piece_of(node.pos.side, PAWN) * SQUARES)
    for cache_line in range(divide(KING * SQUARES, ENTRIES_PER_CACHE_LINE)):
        prefetch_i16(tail(ours, cache_line * ENTRIES_PER_CACHE_LINE))


@inline
def quiet_history(thread: ThreadData, node: Node, move: Move) -> Int:
    index = piece_to(node.pos, move)
    return (
        quiet_history_entry(thread.history, node.pos, move)[0]
        + node.continuation[index]
        + node.parent.continuation[index]
    )


@inline
def fourth_continuation(node: Node) -> Array[I16]:
    """Return the row for the move four plies back."""
    return node.parent.parent.parent.continuation


@inline
def ordering_history(thread: ThreadData, node: Node, move: Move) -> Int:
    """Two more histories help to order quiet moves, but are too weak to prune or reduce by."""
    index = piece_to(node.pos, move)
    weaker = thread.margins.order_earlier_continuation * fourth_continuation(node)[index]
    weaker += (
        thread.margins.order_pawn_history * pawn_history_row(thread.shared_history, node.pos)[index]
    )
    return quiet_history(thread, node, move) + (weaker >> 10)


@inline
def update_continuation_history(node: Node, move: Move, bonus: Int) -> None:
    index = piece_to(node.pos, move)
    update_history(tail(node.continuation, index), bonus)
    update_history(tail(node.parent.continuation, index), bonus)
    update_history(tail(fourth_continuation(node), index), bonus >> 1)


@inline
def move_history(thread: ThreadData, node: Node, move: Move) -> Int:
    if is_noisy(move):
        return capture_history_entry(thread.history, node.pos, move)[0]
    return quiet_history(thread, node, move)


@kernel
def update_move_history(thread: ThreadData, node: Node, move: Move, bonus: Int) -> None:
    if is_noisy(move):
        update_history(capture_history_entry(thread.history, node.pos, move), bonus)
        return
    update_history(quiet_history_entry(thread.history, node.pos, move), bonus)
    update_history(
        tail(pawn_history_row(thread.shared_history, node.pos), piece_to(node.pos, move)), bonus
    )
    update_continuation_history(node, move, bonus)


@inline
def history_bonus(depth: Int, per_ply: Int) -> Int:
    return per_ply * (2 * min(depth, MAX_BONUS_DEPTH) - 1) >> 1


@inline
def update_histories_on_cutoff(thread: ThreadData, node: Node, state: NodeState) -> None:
    """Reward the move that caused the cutoff, and penalise those tried before it.

    Quiet moves are not penalised if the best move was noisy, since that says little about them.
    """
    best_is_quiet = not is_noisy(state.best_move)
    if best_is_quiet:
        node.killer = state.best_move
    update_move_history(
        thread,
        node,
        state.best_move,
        history_bonus(state.depth, thread.margins.history_bonus_per_ply),
    )
    penalty = -history_bonus(state.depth, thread.margins.history_penalty_per_ply)
    for index in range(state.tried_count):
        if best_is_quiet or is_noisy(state.tried[index]):
            update_move_history(thread, node, state.tried[index], penalty)


@inline
def update_histories_on_tt_cutoff(thread: ThreadData, node: Node, move: Move, depth: Int) -> None:
    """Reward a quiet TT move as a search would have. It may be from another position."""
    if move and not is_noisy(move) and thread.margins.tt_cutoff_bonus_per_ply:
        find_threats(node.pos)
        bonus = history_bonus(depth, thread.margins.tt_cutoff_bonus_per_ply)
        update_move_history(thread, node, move, bonus)


@inline
def update_histories_on_fail_low(thread: ThreadData, node: Node, state: NodeState) -> None:
    """Reward the opponent's quiet move that led here, since nothing refuted it."""
    if node.last_move and not is_noisy(node.last_move):
        bonus = history_bonus(state.depth, thread.margins.fail_low_bonus_per_ply)
        update_move_history(thread, node.parent, node.last_move, bonus)


@inline
def update_history_from_static_eval(thread: ThreadData, node: Node) -> None:
    """Reward the last quiet move by how much it raised its side's static eval."""
    before = node.parent.static_eval
    if node.last_move and not is_noisy(node.last_move) and before != NO_SCORE:
        gain = 2 * thread.margins.tempo - node.static_eval - before
        bonus = thread.margins.static_eval_history_bonus * gain
        entry = quiet_history_entry(thread.history, node.parent.pos, node.last_move)
        update_history(entry, max(-MAX_STATIC_EVAL_BONUS, min(bonus, MAX_STATIC_EVAL_BONUS)))
