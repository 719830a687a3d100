"""The running total of one evaluation, and the trace that records how it came about.

Play, tuning and explanation all run the same terms. Each term is inlined into a caller that sets
`tracing` to a constant, so in play the compiler removes the trace altogether.
"""

from typing import TypeAlias

from ..board.types import COLOURS, KINDS, WHITE, Bitboard, Colour, Score, Square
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
class Tally:
    # From White's side.
    score: Tapered
    weights: Array[Tapered]
    tracing: bool
    trace: Trace

    # What earlier terms found out, for later ones.
    kings = array(Square, COLOURS)
    passed_pawns: Bitboard
    attacked = array(Bitboard, COLOURS)
    attacked_twice = array(Bitboard, COLOURS)
    attacked_by = array(Bitboard, COLOURS, KINDS)
    # By the attacking colour: its pieces that bear on the enemy king's zone.
    king_attackers = array(Bitboard, COLOURS)


@inline
def credit(tally: Tally, colour: Colour, weight: Weight, count: Int, where: Bitboard) -> None:
    signed_count = count if colour == WHITE else -count
    tally.score += tally.weights[weight] * signed_count
    if tally.tracing and count:
        tally.trace.counts[weight] += signed_count
        tally.trace.where[weight] |= where


@inline
def credit_each(tally: Tally, colour: Colour, weight: Weight, where: Bitboard) -> None:
    credit(tally, colour, weight, popcount(where), where)


@inline
def credit_any(tally: Tally, colour: Colour, weight: Weight, where: Bitboard) -> None:
    credit(tally, colour, weight, where != 0, where)
