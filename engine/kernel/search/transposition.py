"""The transposition table (TT), which threads share without locks.

An entry is one 64-bit word, so it is never torn. It holds only 16 bits of the key, so it may belong
to another position, and the search checks every TT move for legality.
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
KEY_SHIFT: Final[Int] = 32
DEPTH_SHIFT: Final[Int] = 48
BOUND_SHIFT: Final[Int] = 56
TT_PV_SHIFT: Final[Int] = 58
AGE_SHIFT: Final[Int] = 59
AGES: Final[Int] = 32

# An entry's worth for replacement is its depth, less this for each search since it was written.
DEPTH_PER_AGE: Final[Int] = 4
# An entry is kept if a new one for the same position is shallower by more than this.
REPLACEMENT_SLACK: Final[Int] = 4
# The key omits the halfmove clock, so near the fifty-move limit a stored score may be stale.
TRUSTED_HALFMOVES: Final[Int] = 90


@struct
class TranspositionTable:
    words: Array[U64]
    buckets: U64
    age: Int


@struct
class TTEntry:
    """An unpacked entry. A mate score is relative to the root, as in the search."""

    move: Move
    score: Score
    depth: Int
    bound: Bound
    tt_pv: bool


@inline
def bucket_for(tt: TranspositionTable, key: Key) -> Array[U64]:
    return tail(tt.words, ((key >> 32) * tt.buckets >> 32) * BUCKET_WORDS)


@inline
def tt_prefetch(tt: TranspositionTable, key: Key) -> None:
    prefetch(bucket_for(tt, key))


@inline
def tt_clear(tt: TranspositionTable) -> None:
    for index in range(tt.buckets * BUCKET_WORDS):
        tt.words[index] = 0


@inline
def find_slot(bucket: Array[U64], key: Key) -> Int:
    """Return the slot that holds the key, or -1."""
    for slot in range(BUCKET_WORDS):
        if (bucket[slot] >> KEY_SHIFT ^ key) & 0xFFFF == 0 and bucket[slot]:
            return slot
    return -1


@inline
def stored_depth(word: U64) -> Int:
    return cast(Int, word >> DEPTH_SHIFT & 255)


@inline
def searches_since(tt: TranspositionTable, word: U64) -> Int:
    return (tt.age - cast(Int, word >> AGE_SHIFT)) & (AGES - 1)


@inline
def shift_mate(score: Score, plies: Int) -> Score:
    """Convert a mate score: an entry counts plies from its position, the search from the root."""
    if abs(score) < MATE_BOUND:
        return score
    shifted = max(abs(score) + plies, MATE_BOUND)
    return shifted if score > 0 else -shifted


@inline
def tt_probe(tt: TranspositionTable, key: Key, ply: Int, entry: TTEntry) -> None:
    bucket = bucket_for(tt, key)
    slot = find_slot(bucket, key)
    word = bucket[slot] if slot >= 0 else 0
    entry.move = cast(Move, word & 0xFFFF)
    entry.score = shift_mate(cast(I16, word >> SCORE_SHIFT), -ply)
    entry.depth = stored_depth(word)
    entry.bound = cast(Bound, word >> BOUND_SHIFT & 3)
    entry.tt_pv = word >> TT_PV_SHIFT & 1 != 0


@inline
def bound_decides(entry: TTEntry, limit: Score) -> bool:
    """Return whether the entry's bound shows on which side of `limit` the true score lies."""
    return entry.bound & (LOWER_BOUND if entry.score >= limit else UPPER_BOUND) != 0


@inline
def is_tt_cutoff(entry: TTEntry, pos: Position, depth: Int, beta: Score) -> bool:
    """Return whether the entry can replace a null-window search of this depth."""
    return (
        entry.depth >= depth
        and bound_decides(entry, beta)
        and pos.halfmove_clock < TRUSTED_HALFMOVES
    )


@inline
def least_valuable_slot(tt: TranspositionTable, bucket: Array[U64]) -> Int:
    chosen = 0
    lowest = 256
    for slot in range(BUCKET_WORDS):
        if not bucket[slot]:
            return slot
        worth = stored_depth(bucket[slot]) - DEPTH_PER_AGE * searches_since(tt, bucket[slot])
        if worth < lowest:
            chosen = slot
            lowest = worth
    return chosen


@kernel
def tt_store(tt: TranspositionTable, key: Key, ply: Int, entry: TTEntry) -> None:
    bucket = bucket_for(tt, key)
    move = entry.move
    slot = find_slot(bucket, key)
    if slot >= 0:
        old = bucket[slot]
        is_much_shallower = entry.depth + REPLACEMENT_SLACK < stored_depth(old)
        if is_much_shallower and entry.bound != EXACT and not searches_since(tt, old):
            return
        if move == NO_MOVE:
            move = cast(Move, old & 0xFFFF)
    else:
        slot = least_valuable_slot(tt, bucket)
    bucket[slot] = (
        cast(U64, move)
        | cast(U64, shift_mate(entry.score, ply) & 0xFFFF) << SCORE_SHIFT
        | (key & 0xFFFF) << KEY_SHIFT
        | cast(U64, entry.depth) << DEPTH_SHIFT
        | cast(U64, entry.bound) << BOUND_SHIFT
        | cast(U64, entry.tt_pv) << TT_PV_SHIFT
        | cast(U64, tt.age) << AGE_SHIFT
    )


@kernel
def hashfull(tt: TranspositionTable) -> Int:
    """Return how many of the first 1,000 entries the current search has written."""
    used = 0
    for index in range(1000):
        used += tt.words[index] != 0 and searches_since(tt, tt.words[index]) == 0
    return used
