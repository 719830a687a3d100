"""Correction history: how far searches have ended from the static eval in similar positions.

Positions count as similar if they share the pawns, one side's other pieces, the kings and minor
pieces, or the last two moves. `corrected_eval` adds the entries to the static eval.
"""

from typing import Final

from ..board.bitboards import ALL_SQUARES
from ..board.types import BISHOP, BLACK, KING, KNIGHT, WHITE, Colour, Score
from ..board.zobrist import SPLITMIX_FIRST, SPLITMIX_SECOND, SPLITMIX_STEP
from ..dialect import I16, Array, Int, cast, inline, tail
from .history_tables import (
    CORRECTION_BITS,
    CORRECTION_SLOTS,
    HISTORY_LIMIT,
    PIECE_TO_COUNT,
    update_history,
)
from .stack import Node, ThreadData

MAX_CORRECTION_STEP: Final[Int] = HISTORY_LIMIT >> 2


@inline
def pawn_correction_entry(thread: ThreadData, node: Node) -> Array[I16]:
    slot = cast(Int, node.pos.pawn_key & (CORRECTION_SLOTS - 1))
    return tail(thread.corrections.pawns[node.pos.side], slot)


@inline
def non_pawn_correction_entry(thread: ThreadData, node: Node, colour: Colour) -> Array[I16]:
    slot = cast(Int, node.pos.non_pawn_keys[colour] & (CORRECTION_SLOTS - 1))
    return tail(thread.corrections.non_pawns[node.pos.side][colour], slot)


@inline
def minor_correction_entry(thread: ThreadData, node: Node) -> Array[I16]:
    """Hashing the bitboards here is cheaper than updating a further key with each move."""
    pos = node.pos
    pieces = pos.by_type[KING] | pos.by_type[KNIGHT] | pos.by_type[BISHOP]
    mixed = (pieces & pos.by_colour[WHITE]) * SPLITMIX_FIRST + pos.by_type[KNIGHT] * SPLITMIX_STEP
    mixed += (pieces & pos.by_colour[BLACK]) * SPLITMIX_SECOND
    slot = cast(Int, (mixed & ALL_SQUARES) >> 64 - CORRECTION_BITS)
    return tail(thread.corrections.minors[pos.side], slot)


@inline
def continuation_correction_entry(thread: ThreadData, node: Node) -> Array[I16]:
    slot = (node.parent.last_piece_to * (PIECE_TO_COUNT + 1) + node.last_piece_to) & (
        CORRECTION_SLOTS - 1
    )
    return tail(thread.corrections.continuation[node.pos.side], slot)


@inline
def update_correction_history(thread: ThreadData, node: Node, score: Score, depth: Int) -> None:
    step = 2 * depth * (score - node.static_eval)
    step = max(-MAX_CORRECTION_STEP, min(step, MAX_CORRECTION_STEP))
    update_history(pawn_correction_entry(thread, node), step)
    update_history(non_pawn_correction_entry(thread, node, WHITE), step)
    update_history(non_pawn_correction_entry(thread, node, BLACK), step)
    update_history(minor_correction_entry(thread, node), step)
    update_history(continuation_correction_entry(thread, node), step)
