"""Correction history."""

from typing import Final

from ..board.types import BLACK, WHITE, Colour, Score
from ..dialect import I16, Array, Int, cast, inline, tail
from .history import ARRIVALS, CORRECTION_SLOTS, HISTORY_LIMIT, nudge
from .stack import Node, Search

MAX_CORRECTION_STEP: Final[Int] = HISTORY_LIMIT >> 2


@inline
def pawn_error(search: Search, node: Node) -> Array[I16]:
    slot = cast(Int, node.pos.pawn_key & (CORRECTION_SLOTS - 1))
    return tail(search.history.by_pawns[node.pos.side], slot)


@inline
def officer_error(search: Search, node: Node, colour: Colour) -> Array[I16]:
    slot = cast(Int, node.pos.officer_keys[colour] & (CORRECTION_SLOTS - 1))
    return tail(search.history.by_officers[node.pos.side][colour], slot)


@inline
def last_moves_error(search: Search, node: Node) -> Array[I16]:
    slot = (node.parent.last_arrival * (ARRIVALS + 1) + node.last_arrival) & (CORRECTION_SLOTS - 1)
    return tail(search.history.by_last_moves[node.pos.side], slot)


@inline
def learn_correction(search: Search, node: Node, score: Score, depth: Int) -> None:
    step = 2 * depth * (score - node.evaluation)
    step = max(-MAX_CORRECTION_STEP, min(step, MAX_CORRECTION_STEP))
    nudge(pawn_error(search, node), step)
    nudge(officer_error(search, node, WHITE), step)
    nudge(officer_error(search, node, BLACK), step)
    nudge(last_moves_error(search, node), step)
