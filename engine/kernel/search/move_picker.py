"""Hands out a node's moves, likeliest cutoff first, and generates no more than it must."""

from typing import Final

from ..board.legality import is_legal
from ..board.movegen import list_noisy_moves, list_quiet_moves
from ..board.moves import MAX_MOVES, NO_MOVE, Move, is_noisy, promotion_of
from ..board.position import captured_kind, find_threats
from ..board.see import EXCHANGE_VALUES, wins_at_least
from ..board.types import NO_KIND, QUEEN, Score
from ..dialect import Int, array, inline, kernel, struct, tail
from .history import noisy_counter
from .move_history import prefetch_follow_ups, quiet_history
from .stack import Node, Search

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


# Ranks are scanned this many at a time, and padded so that the scan needs no remainder.
RANK_LANES: Final[Int] = 16
TAKEN: Final[Int] = -(1 << 31) + 1


@struct
class Picker:
    moves = array(Move, MAX_MOVES)
    ranks = array(Int, MAX_MOVES + RANK_LANES)
    count: Int
    waiting: Int
    # Those that lose material wait here until the end.
    bad_moves = array(Move, MAX_MOVES)
    bad_count: Int
    bad_cursor: Int
    stage: Int
    table_move: Move
    killer: Move
    wants_quiet: bool
    # What a noisy move must win to count as good.
    good_gain: Score


@inline
def start_picking(
    picker: Picker, node: Node, table_move: Move, wants_quiet: bool, good_gain: Score
) -> None:
    find_threats(node.pos)
    picker.stage = STAGE_TABLE_MOVE
    picker.bad_count = 0
    picker.bad_cursor = 0
    picker.table_move = table_move if wants_quiet or is_noisy(table_move) else NO_MOVE
    picker.killer = node.killer
    picker.wants_quiet = wants_quiet
    picker.good_gain = good_gain


@inline
def noisy_rank(search: Search, node: Node, move: Move) -> Int:
    """The most valuable victim first, unless its history says otherwise."""
    gain = EXCHANGE_VALUES[captured_kind(node.pos, move)] + EXCHANGE_VALUES[promotion_of(move)]
    return VICTIM_WEIGHT * gain + noisy_counter(search.history, node.pos, move)[0]


@inline
def list_and_rank(picker: Picker, search: Search, node: Node, noisy: bool) -> None:
    pos = node.pos
    count = list_noisy_moves(pos, picker.moves) if noisy else list_quiet_moves(pos, picker.moves)
    picker.count = picker.waiting = count
    padding = tail(picker.ranks, count & -RANK_LANES)
    for lane in range(RANK_LANES):
        padding[lane] = TAKEN
    for index in range(count):
        move = picker.moves[index]
        rank = noisy_rank(search, node, move) if noisy else quiet_history(search, node, move)
        picker.ranks[index] = rank * INDEX_SPAN + index


@inline
def take_best(picker: Picker) -> Move:
    best = TAKEN
    for index in range((picker.count + RANK_LANES - 1) & -RANK_LANES):
        best = max(best, picker.ranks[index])
    picker.ranks[best & (INDEX_SPAN - 1)] = TAKEN
    picker.waiting -= 1
    return picker.moves[best & (INDEX_SPAN - 1)]


@inline
def next_good_noisy_move(picker: Picker, node: Node) -> Move:
    while picker.waiting:
        move = take_best(picker)
        if move == picker.table_move:
            continue
        underpromotes = NO_KIND < promotion_of(move) < QUEEN
        if not underpromotes and wins_at_least(node.pos, move, picker.good_gain):
            return move
        picker.bad_moves[picker.bad_count] = move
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
        if picker.wants_quiet:
            prefetch_follow_ups(node)
        list_and_rank(picker, search, node, True)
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
        list_and_rank(picker, search, node, False)
    if picker.stage == STAGE_QUIET:
        while picker.waiting:
            move = take_best(picker)
            if move != picker.table_move and move != picker.killer:
                return move
        picker.stage = STAGE_BAD_NOISY
    if picker.bad_cursor == picker.bad_count:
        return NO_MOVE
    picker.bad_cursor += 1
    return picker.bad_moves[picker.bad_cursor - 1]
