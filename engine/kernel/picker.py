"""Hands out a node's moves, likeliest cutoff first, and generates no more than it must."""

from typing import Final

from .dialect import Int, array, inline, kernel, struct
from .history import noisy_counter
from .learning import quiet_history
from .legality import is_legal
from .movegen import add_noisy_moves, add_quiet_moves
from .moves import MAX_MOVES, NO_MOVE, Move, is_noisy, promotion_of
from .position import captured_kind
from .see import EXCHANGE_VALUES, wins_at_least
from .tree import Node, Search
from .types import NO_KIND, QUEEN

STAGE_TABLE_MOVE: Final[Int] = 0
STAGE_LIST_NOISY: Final[Int] = 1
STAGE_GOOD_NOISY: Final[Int] = 2
STAGE_KILLER: Final[Int] = 3
STAGE_LIST_QUIET: Final[Int] = 4
STAGE_QUIET: Final[Int] = 5
STAGE_BAD_NOISY: Final[Int] = 6

# Leaves room for a move's index beneath its rank, so that one maximum finds both.
INDEX_SPAN: Final[Int] = 512
# The history that a centipawn of captured material is worth.
VICTIM_WEIGHT: Final[Int] = 24


@struct
class Picker:
    moves = array(Move, MAX_MOVES)
    ranks = array(Int, MAX_MOVES)
    stage: Int
    # Moves from `cursor` to `count` are waiting. Losing ones are set aside below `bad_count`.
    cursor: Int
    count: Int
    bad_count: Int
    bad_cursor: Int
    table_move: Move
    killer: Move
    wants_quiet: bool


@inline
def start_picking(picker: Picker, node: Node, table_move: Move, wants_quiet: bool) -> None:
    picker.stage = STAGE_TABLE_MOVE
    picker.cursor = 0
    picker.bad_count = 0
    picker.bad_cursor = 0
    picker.table_move = table_move if wants_quiet or is_noisy(table_move) else NO_MOVE
    picker.killer = node.killer
    picker.wants_quiet = wants_quiet


@inline
def rank_noisy_moves(picker: Picker, search: Search, node: Node) -> None:
    """The most valuable victim first, unless its history says otherwise."""
    for index in range(picker.count):
        move = picker.moves[index]
        gain = EXCHANGE_VALUES[captured_kind(node.pos, move)] + EXCHANGE_VALUES[promotion_of(move)]
        picker.ranks[index] = (
            VICTIM_WEIGHT * gain + noisy_counter(search.history, node.pos, move)[0]
        )


@inline
def rank_quiet_moves(picker: Picker, search: Search, node: Node) -> None:
    for index in range(picker.cursor, picker.count):
        picker.ranks[index] = quiet_history(search, node, picker.moves[index])


@inline
def take_best(picker: Picker) -> Move:
    first = picker.cursor
    best = picker.ranks[first] * INDEX_SPAN + first
    for index in range(first + 1, picker.count):
        best = max(best, picker.ranks[index] * INDEX_SPAN + index)
    chosen = best & (INDEX_SPAN - 1)
    move = picker.moves[chosen]
    picker.moves[chosen] = picker.moves[first]
    picker.ranks[chosen] = picker.ranks[first]
    picker.cursor += 1
    return move


@inline
def next_good_noisy_move(picker: Picker, node: Node) -> Move:
    while picker.cursor < picker.count:
        move = take_best(picker)
        if move == picker.table_move:
            continue
        underpromotes = NO_KIND < promotion_of(move) < QUEEN
        if not underpromotes and wins_at_least(node.pos, move, 0):
            return move
        picker.moves[picker.bad_count] = move
        picker.bad_count += 1
    return NO_MOVE


@kernel
def next_move(picker: Picker, search: Search, node: Node) -> Move:
    """A legal move that has not been handed out yet, or NO_MOVE."""
    if picker.stage == STAGE_TABLE_MOVE:
        picker.stage = STAGE_LIST_NOISY
        if picker.table_move and is_legal(node.pos, picker.table_move):
            return picker.table_move
    if picker.stage == STAGE_LIST_NOISY:
        picker.stage = STAGE_GOOD_NOISY
        picker.count = add_noisy_moves(node.pos, picker.moves, 0)
        rank_noisy_moves(picker, search, node)
    if picker.stage == STAGE_GOOD_NOISY:
        move = next_good_noisy_move(picker, node)
        if move:
            return move
        picker.stage = STAGE_KILLER
    if not picker.wants_quiet:
        picker.stage = STAGE_BAD_NOISY
    if picker.stage == STAGE_KILLER:
        picker.stage = STAGE_LIST_QUIET
        if picker.killer != picker.table_move and is_legal(node.pos, picker.killer):
            return picker.killer
    if picker.stage == STAGE_LIST_QUIET:
        picker.stage = STAGE_QUIET
        picker.count = add_quiet_moves(node.pos, picker.moves, picker.count)
        rank_quiet_moves(picker, search, node)
    if picker.stage == STAGE_QUIET:
        while picker.cursor < picker.count:
            move = take_best(picker)
            if move != picker.table_move and move != picker.killer:
                return move
        picker.stage = STAGE_BAD_NOISY
    if picker.bad_cursor == picker.bad_count:
        return NO_MOVE
    picker.bad_cursor += 1
    return picker.moves[picker.bad_cursor - 1]
