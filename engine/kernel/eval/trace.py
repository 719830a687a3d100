"""The running state of one evaluation, and the trace that records which weights it used.

Search, tuning and explanation all run the same terms. Each term is inlined into a caller that sets
`tracing` to a constant, so the compiler removes the trace from the search's copy.
"""

from typing import TypeAlias

from ..board.types import COLOURS, PIECE_TYPES, WHITE, Bitboard, Colour, Score, Square
from ..dialect import I64, Array, Int, array, cast, inline, struct
from ..intrinsics import popcount
from .terms import WEIGHT_COUNT, Weight

# A middlegame score in the low half and an endgame score in the high half, added as one.
Tapered: TypeAlias = I64


@inline
def middlegame_of(tapered: Tapered) -> Score:
    return cast(Score, tapered)


@inline
def endgame_of(tapered: Tapered) -> Score:
    return cast(Score, (tapered - middlegame_of(tapered)) >> 32)


@struct
class Trace:
    # For each weight, White's count less Black's, and the squares that earned either.
    counts = array(Int, WEIGHT_COUNT + 1)
    where = array(Bitboard, WEIGHT_COUNT + 1)


@struct
class EvalInfo:
    # The score so far, from White's side.
    score: Tapered
    weights: Array[Tapered]
    tracing: bool
    trace: Trace

    # Earlier terms fill these in for later ones. The `attacked` fields are the attack maps.
    kings = array(Square, COLOURS)
    passed_pawns: Bitboard
    attacked = array(Bitboard, COLOURS)
    attacked_twice = array(Bitboard, COLOURS)
    attacked_by = array(Bitboard, COLOURS, PIECE_TYPES)
    # By the attacking colour: its pieces that bear on the enemy king's zone.
    king_attackers = array(Bitboard, COLOURS)


@inline
def add_term(info: EvalInfo, colour: Colour, weight: Weight, count: Int, where: Bitboard) -> None:
    """Add `count` times a weight for one side. `where` holds the squares that earned it."""
    signed_count = count if colour == WHITE else -count
    info.score += info.weights[weight] * signed_count
    if info.tracing and count:
        info.trace.counts[weight] += signed_count
        info.trace.where[weight] |= where


@inline
def add_per_square(info: EvalInfo, colour: Colour, weight: Weight, where: Bitboard) -> None:
    add_term(info, colour, weight, popcount(where), where)


@inline
def add_if_any(info: EvalInfo, colour: Colour, weight: Weight, where: Bitboard) -> None:
    add_term(info, colour, weight, where != 0, where)
