"""Correction history: how far searches have ended from the static eval in similar positions.

Positions count as similar if they share the pawns, one side's other pieces, or the last two moves.
`corrected_eval` adds the entries to the static eval.
"""

from typing import Final

from ..board.bitboards import ALL_SQUARES
from ..board.position import Position
from ..board.types import BISHOP, BLACK, KING, KNIGHT, QUEEN, ROOK, WHITE, Colour, PieceType, Score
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
    return tail(thread.shared_history.pawn_correction[node.pos.side], slot)


@inline
def non_pawn_correction_entry(thread: ThreadData, node: Node, colour: Colour) -> Array[I16]:
    slot = cast(Int, node.pos.non_pawn_keys[colour] & (CORRECTION_SLOTS - 1))
    return tail(thread.shared_history.non_pawn_correction[node.pos.side][colour], slot)


@inline
def slot_of_pieces(pos: Position, first: PieceType, second: PieceType) -> Int:
    """Hash the kings and two types of piece. That is cheaper than a further key for each move."""
    pieces = pos.by_type[KING] | pos.by_type[first] | pos.by_type[second]
    mixed = (pieces & pos.by_colour[WHITE]) * SPLITMIX_FIRST + pos.by_type[first] * SPLITMIX_STEP
    mixed += (pieces & pos.by_colour[BLACK]) * SPLITMIX_SECOND
    return cast(Int, (mixed & ALL_SQUARES) >> 64 - CORRECTION_BITS)


@inline
def minor_correction_entry(thread: ThreadData, node: Node) -> Array[I16]:
    slot = slot_of_pieces(node.pos, KNIGHT, BISHOP)
    return tail(thread.shared_history.minor_correction[node.pos.side], slot)


@inline
def major_correction_entry(thread: ThreadData, node: Node) -> Array[I16]:
    slot = slot_of_pieces(node.pos, ROOK, QUEEN)
    return tail(thread.shared_history.major_correction[node.pos.side], slot)


@inline
def continuation_correction_entry(thread: ThreadData, node: Node) -> Array[I16]:
    slot = (node.parent.last_piece_to * (PIECE_TO_COUNT + 1) + node.last_piece_to) & (
        CORRECTION_SLOTS - 1
    )
    return tail(thread.shared_history.continuation_correction[node.pos.side], slot)


@inline
def update_correction_history(thread: ThreadData, node: Node, score: Score, depth: Int) -> None:
    step = 2 * depth * (score - node.static_eval)
    step = max(-MAX_CORRECTION_STEP, min(step, MAX_CORRECTION_STEP))
    update_history(pawn_correction_entry(thread, node), step)
    update_history(non_pawn_correction_entry(thread, node, WHITE), step)
    update_history(non_pawn_correction_entry(thread, node, BLACK), step)
    update_history(minor_correction_entry(thread, node), step)
    update_history(major_correction_entry(thread, node), step)
    update_history(continuation_correction_entry(thread, node), step)
