"""The transposition table, which threads share without locks.

An entry is one 64-bit word, so it is never torn. Only 16 of its bits check the key, so it may
belong to another position: the search tests every move from here for legality.
"""

from typing import Final, TypeAlias

from ..board.moves import NO_MOVE, Move
from ..board.position import Position
from ..board.types import MATE_BOUND, Key, Score
from ..dialect import I16, U64, Array, Int, cast, inline, kernel, struct, tail
from ..intrinsics import prefetch

Bound: TypeAlias = Int

NO_BOUND: Final[Bound] = 0
UPPER_BOUND: Final[Bound] = 1
LOWER_BOUND: Final[Bound] = 2
EXACT: Final[Bound] = UPPER_BOUND | LOWER_BOUND

BUCKET_WORDS: Final[Int] = 4

# An entry, from its lowest bit: the move, then these.
SCORE_SHIFT: Final[Int] = 16
CHECK_SHIFT: Final[Int] = 32
DEPTH_SHIFT: Final[Int] = 48
BOUND_SHIFT: Final[Int] = 56
WAS_PV_SHIFT: Final[Int] = 58
AGE_SHIFT: Final[Int] = 59
AGES: Final[Int] = 32

# When an entry must go, each search that has passed since it was written counts as this depth.
DEPTH_PER_AGE: Final[Int] = 4
# A position's entry outlives a new one that is shallower by more than this.
REPLACEMENT_SLACK: Final[Int] = 4
# The key omits the halfmove clock, so near the fifty-move limit a stored score may be stale.
TRUSTED_HALFMOVES: Final[Int] = 90


@struct
class Table:
    words: Array[U64]
    buckets: U64
    age: Int


@struct
class Entry:
    """An entry unpacked, with its score as seen from the node that asked."""

    move: Move
    score: Score
    depth: Int
    bound: Bound
    was_pv: bool


@inline
def bucket_for(table: Table, key: Key) -> Array[U64]:
    return tail(table.words, ((key >> 32) * table.buckets >> 32) * BUCKET_WORDS)


@inline
def prefetch_entry(table: Table, key: Key) -> None:
    prefetch(bucket_for(table, key))


@inline
def find_slot(bucket: Array[U64], key: Key) -> Int:
    """The slot that holds the key, or -1."""
    for slot in range(BUCKET_WORDS):
        if (bucket[slot] >> CHECK_SHIFT ^ key) & 0xFFFF == 0 and bucket[slot]:
            return slot
    return -1


@inline
def stored_depth(word: U64) -> Int:
    return cast(Int, word >> DEPTH_SHIFT & 255)


@inline
def searches_since(table: Table, word: U64) -> Int:
    return (table.age - cast(Int, word >> AGE_SHIFT)) & (AGES - 1)


@inline
def shift_mate(score: Score, plies: Int) -> Score:
    """The table counts a mate from its own position, and the search counts it from the root."""
    if abs(score) < MATE_BOUND:
        return score
    shifted = max(abs(score) + plies, MATE_BOUND)
    return shifted if score > 0 else -shifted


@inline
def probe(table: Table, key: Key, ply: Int, entry: Entry) -> None:
    bucket = bucket_for(table, key)
    slot = find_slot(bucket, key)
    word = bucket[slot] if slot >= 0 else 0
    entry.move = cast(Move, word & 0xFFFF)
    entry.score = shift_mate(cast(I16, word >> SCORE_SHIFT), -ply)
    entry.depth = stored_depth(word)
    entry.bound = cast(Bound, word >> BOUND_SHIFT & 3)
    entry.was_pv = word >> WAS_PV_SHIFT & 1 != 0


@inline
def proves(entry: Entry, limit: Score) -> bool:
    """Whether the entry's bound shows on which side of `limit` the true score lies."""
    return entry.bound & (LOWER_BOUND if entry.score >= limit else UPPER_BOUND) != 0


@inline
def settles(entry: Entry, pos: Position, depth: Int, beta: Score) -> bool:
    """Whether the entry can stand in for a search with a null window."""
    return entry.depth >= depth and proves(entry, beta) and pos.halfmove_clock < TRUSTED_HALFMOVES


@inline
def least_valuable_slot(table: Table, bucket: Array[U64]) -> Int:
    chosen = 0
    lowest = 256
    for slot in range(BUCKET_WORDS):
        if not bucket[slot]:
            return slot
        worth = stored_depth(bucket[slot]) - DEPTH_PER_AGE * searches_since(table, bucket[slot])
        if worth < lowest:
            chosen = slot
            lowest = worth
    return chosen


@kernel
def store(table: Table, key: Key, ply: Int, entry: Entry) -> None:
    bucket = bucket_for(table, key)
    move = entry.move
    slot = find_slot(bucket, key)
    if slot >= 0:
        old = bucket[slot]
        is_much_shallower = entry.depth + REPLACEMENT_SLACK < stored_depth(old)
        if is_much_shallower and entry.bound != EXACT and not searches_since(table, old):
            return
        if move == NO_MOVE:
            move = cast(Move, old & 0xFFFF)
    else:
        slot = least_valuable_slot(table, bucket)
    bucket[slot] = (
        cast(U64, move)
        | cast(U64, shift_mate(entry.score, ply) & 0xFFFF) << SCORE_SHIFT
        | (key & 0xFFFF) << CHECK_SHIFT
        | cast(U64, entry.depth) << DEPTH_SHIFT
        | cast(U64, entry.bound) << BOUND_SHIFT
        | cast(U64, entry.was_pv) << WAS_PV_SHIFT
        | cast(U64, table.age) << AGE_SHIFT
    )


@kernel
def permille_full(table: Table) -> Int:
    """How much of a sample this search has written."""
    used = 0
    for index in range(1000):
        used += table.words[index] != 0 and searches_since(table, table.words[index]) == 0
    return used
