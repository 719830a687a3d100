"""Static scores of recent positions, many of which come up again.

The table could hold them, but this is small enough to answer long before the table does.
"""

from typing import Final

from ..board.types import NO_SCORE, Key, Score
from ..dialect import I16, Array, Int, array, cast, inline, struct
from ..intrinsics import prefetch_counter

SCORE_CACHE_SHIFT: Final[Int] = 64 - 17
SCORE_CACHE_SIZE: Final[Int] = 1 << 64 - SCORE_CACHE_SHIFT


@struct
class ScoreCache:
    # The low bits of a key, and a score.
    slots = array(I16, SCORE_CACHE_SIZE, 2)


@inline
def score_slot(cache: ScoreCache, key: Key) -> Array[I16]:
    return cache.slots[key >> SCORE_CACHE_SHIFT]


@inline
def prefetch_score(cache: ScoreCache, key: Key) -> None:
    prefetch_counter(score_slot(cache, key))


@inline
def cached_score(cache: ScoreCache, key: Key) -> Score:
    """NO_SCORE if it is not there."""
    slot = score_slot(cache, key)
    return slot[1] if slot[0] == cast(I16, key) else NO_SCORE


@inline
def cache_score(cache: ScoreCache, key: Key, score: Score) -> None:
    slot = score_slot(cache, key)
    slot[0] = cast(I16, key)
    slot[1] = score
