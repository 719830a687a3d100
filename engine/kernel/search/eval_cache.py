"""The eval cache: the static evals of recent positions, many of which come up again.

The transposition table could hold them, but this is small enough to stay in the processor's cache.
"""

from typing import Final

from ..board.types import NO_SCORE, Key, Score
from ..dialect import I16, Array, Int, array, cast, inline, struct
from ..intrinsics import prefetch_i16

EVAL_CACHE_SHIFT: Final[Int] = 64 - 16
EVAL_CACHE_SIZE: Final[Int] = 1 << 64 - EVAL_CACHE_SHIFT


@struct
class EvalCache:
    # Each slot holds the low 16 bits of a key, and a score.
    slots = array(I16, EVAL_CACHE_SIZE, 2)


@inline
def eval_cache_slot(cache: EvalCache, key: Key) -> Array[I16]:
    return cache.slots[key >> EVAL_CACHE_SHIFT]


@inline
def prefetch_eval_cache(cache: EvalCache, key: Key) -> None:
    prefetch_i16(eval_cache_slot(cache, key))


@inline
def probe_eval_cache(cache: EvalCache, key: Key) -> Score:
    """Return the cached score, or NO_SCORE."""
    slot = eval_cache_slot(cache, key)
    return slot[1] if slot[0] == cast(I16, key) else NO_SCORE


@inline
def store_eval_cache(cache: EvalCache, key: Key, score: Score) -> None:
    slot = eval_cache_slot(cache, key)
    slot[0] = cast(I16, key)
    slot[1] = score
