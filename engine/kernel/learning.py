"""Reads and updates the move histories, in the context of the current line."""

from typing import Final

from .dialect import Int, inline, kernel
from .history import nudge, quiet_counter
from .moves import Move, is_noisy
from .tree import Node, Search
from .visit import Visit

# A cutoff deeper than this teaches no more.
MAX_LESSON_DEPTH: Final[Int] = 9


@inline
def quiet_history(search: Search, node: Node, move: Move) -> Int:
    return quiet_counter(search.history, node.pos, move)[0]


@inline
def move_history(search: Search, node: Node, move: Move) -> Int:
    return 0 if is_noisy(move) else quiet_history(search, node, move)


@kernel
def reward_move(search: Search, node: Node, move: Move, bonus: Int) -> None:
    if is_noisy(move):
        return
    nudge(quiet_counter(search.history, node.pos, move), bonus)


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
