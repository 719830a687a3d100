"""Reads and updates the quiet, capture and continuation histories for a node's moves."""

from typing import Final

from ..board.moves import Move, is_noisy
from ..board.types import KING, NO_SCORE, PAWN, SQUARES, piece_of
from ..dialect import Int, inline, kernel, tail
from ..intrinsics import divide, prefetch_i16
from ..variants.rules import find_threats
from .history_tables import (
    capture_history_entry,
    piece_to,
    quiet_history_entry,
    update_history,
)
from .stack import Node, NodeState, ThreadData

# The history bonus stops growing at this depth.
MAX_BONUS_DEPTH: Final[Int] = 9
EASY_CUTOFF_DEPTH: Final[Int] = 2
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
def update_continuation_history(node: Node, move: Move, bonus: Int) -> None:
    index = piece_to(node.pos, move)
    update_history(tail(node.continuation, index), bonus)
    update_history(tail(node.parent.continuation, index), bonus)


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
    update_continuation_history(node, move, bonus)


@inline
def history_bonus(depth: Int, per_ply: Int) -> Int:
    return per_ply * (2 * min(depth, MAX_BONUS_DEPTH) - 1) >> 1


@inline
def update_histories_on_cutoff(thread: ThreadData, node: Node, state: NodeState) -> None:
    """Reward the move that caused the cutoff, and penalise those tried before it."""
    margins = thread.margins
    if not is_noisy(state.best_move):
        node.killer = state.best_move
    is_by_far = state.best_score > state.beta + margins.history_bonus_lead
    bonus = history_bonus(state.depth + is_by_far, margins.history_bonus_per_ply)
    # Near the leaves almost any quiet move may cut off, so the first one proves little.
    if state.depth > EASY_CUTOFF_DEPTH or state.tried_count or is_noisy(state.best_move):
        update_move_history(thread, node, state.best_move, bonus)
    penalty = history_bonus(state.depth, margins.history_penalty_per_ply)
    for index in range(state.tried_count):
        update_move_history(thread, node, state.tried[index], -penalty)
    # The opponent's first choice has been refuted, so it was ranked too high.
    if node.last_move_count == 1 and not is_noisy(node.last_move):
        penalty = history_bonus(state.depth, margins.refuted_penalty_per_ply)
        update_continuation_history(node.parent, node.last_move, -penalty)


@inline
def update_histories_on_tt_cutoff(thread: ThreadData, node: Node, move: Move, depth: Int) -> None:
    """Reward a quiet TT move as a search would have. It may be from another position."""
    if move and not is_noisy(move):
        find_threats(node.pos)
        bonus = history_bonus(depth, thread.margins.tt_cutoff_bonus_per_ply)
        update_move_history(thread, node, move, bonus)


@inline
def count_surprises(thread: ThreadData, node: Node, state: NodeState) -> Int:
    """Count the signs by which a fail low was not expected here."""
    margins = thread.margins
    before = node.parent.static_eval
    count: Int = state.cut_node
    count += node.last_move_count > margins.fail_low_late_move
    count += node.last_move_history < -margins.fail_low_poor_history
    if node.static_eval != NO_SCORE:
        count += state.best_score < node.static_eval - margins.fail_low_drop
    if before != NO_SCORE:
        count += -state.best_score > before + margins.fail_low_parent_gain
    return count


@inline
def update_histories_on_fail_low(thread: ThreadData, node: Node, state: NodeState) -> None:
    """Reward the opponent's quiet move that led here, since nothing refuted it."""
    if node.last_move and not is_noisy(node.last_move):
        bonus = history_bonus(state.depth, thread.margins.fail_low_bonus_per_ply)
        bonus *= count_surprises(thread, node, state)
        update_move_history(thread, node.parent, node.last_move, bonus)


@inline
def update_history_from_static_eval(thread: ThreadData, node: Node) -> None:
    """Reward the last quiet move by how much it raised its side's static eval."""
    before = node.parent.static_eval
    if node.last_move and not is_noisy(node.last_move) and before != NO_SCORE:
        gain = 2 * thread.margins.tempo - node.static_eval - before
        bonus = thread.margins.static_eval_history_bonus * gain
        bonus = max(-MAX_STATIC_EVAL_BONUS, min(bonus, MAX_STATIC_EVAL_BONUS))
        update_history(quiet_history_entry(thread.history, node.parent.pos, node.last_move), bonus)
        bonus = bonus * thread.margins.static_eval_continuation_share >> 8
        update_history(tail(node.parent.continuation, node.last_piece_to), bonus)
