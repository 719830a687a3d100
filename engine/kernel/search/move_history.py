"""Reads and updates the move histories, in the context of the current line."""

from typing import Final

from ..board.moves import Move, is_noisy
from ..board.types import KING, NO_SCORE, PAWN, SQUARES, piece_of
from ..dialect import Int, inline, kernel, tail
from ..intrinsics import divide, prefetch_counter
from .history import arrival_of, noisy_counter, nudge, quiet_counter
from .stack import Node, Search, Visit

# A cutoff deeper than this teaches no more.
MAX_LESSON_DEPTH: Final[Int] = 9
MAX_EVALUATION_BONUS: Final[Int] = 1200
COUNTERS_PER_CACHE_LINE: Final[Int] = 32


@inline
def prefetch_follow_ups(node: Node) -> None:
    """The continuation history is too large to stay in the nearer caches."""
    ours = tail(node.follow_ups, piece_of(node.pos.side, PAWN) * SQUARES)
    for line in range(divide(KING * SQUARES, COUNTERS_PER_CACHE_LINE)):
        prefetch_counter(tail(ours, line * COUNTERS_PER_CACHE_LINE))


@inline
def quiet_history(search: Search, node: Node, move: Move) -> Int:
    arrival = arrival_of(node.pos, move)
    return (
        quiet_counter(search.history, node.pos, move)[0]
        + node.follow_ups[arrival]
        + node.parent.follow_ups[arrival]
    )


@inline
def move_history(search: Search, node: Node, move: Move) -> Int:
    if is_noisy(move):
        return noisy_counter(search.history, node.pos, move)[0]
    return quiet_history(search, node, move)


@kernel
def reward_move(search: Search, node: Node, move: Move, bonus: Int) -> None:
    if is_noisy(move):
        nudge(noisy_counter(search.history, node.pos, move), bonus)
        return
    nudge(quiet_counter(search.history, node.pos, move), bonus)
    arrival = arrival_of(node.pos, move)
    nudge(tail(node.follow_ups, arrival), bonus)
    nudge(tail(node.parent.follow_ups, arrival), bonus)


@inline
def lesson(depth: Int, per_ply: Int) -> Int:
    return per_ply * (2 * min(depth, MAX_LESSON_DEPTH) - 1) >> 1


@inline
def learn_from_cutoff(search: Search, node: Node, visit: Visit) -> None:
    """A quiet move's failure says little when it was a capture that succeeded."""
    best_is_quiet = not is_noisy(visit.best_move)
    if best_is_quiet:
        node.killer = visit.best_move
    reward_move(search, node, visit.best_move, lesson(visit.depth, search.margins.bonus_per_ply))
    penalty = -lesson(visit.depth, search.margins.penalty_per_ply)
    for index in range(visit.failures):
        if best_is_quiet or is_noisy(visit.failed[index]):
            reward_move(search, node, visit.failed[index], penalty)


@inline
def learn_from_fail_low(search: Search, node: Node, visit: Visit) -> None:
    """Nothing answers the quiet move that led here."""
    if node.last_move and not is_noisy(node.last_move):
        bonus = lesson(visit.depth, search.margins.parent_bonus_per_ply)
        reward_move(search, node.parent, node.last_move, bonus)


@inline
def learn_from_evaluation(search: Search, node: Node) -> None:
    """A quiet move that raised its side's evaluation is worth trying sooner."""
    before = node.parent.evaluation
    if node.last_move and not is_noisy(node.last_move) and before != NO_SCORE:
        gain = 2 * search.margins.tempo - node.evaluation - before
        bonus = search.margins.evaluation_bonus * gain
        counter = quiet_counter(search.history, node.parent.pos, node.last_move)
        nudge(counter, max(-MAX_EVALUATION_BONUS, min(bonus, MAX_EVALUATION_BONUS)))
