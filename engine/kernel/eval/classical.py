"""The classical evaluation: every term in order, blended and scaled once at the end."""

from typing import Final

from ..board.position import Position, king_square
from ..board.types import (
    BLACK,
    COLOURS,
    MAX_EVALUATION,
    PAWN,
    SQUARES,
    WHITE,
    Bitboard,
    Colour,
    Key,
    Score,
    Square,
)
from ..dialect import Array, Int, array, inline, kernel, struct
from ..intrinsics import divide
from .endgame import assess_bare_king_hunt, drawishness, has_bare_king
from .king import assess_king_and_pawns, assess_king_attack
from .material import count_material, phase_of
from .pawns import assess_king_and_passers, assess_passed_pawns, assess_pawn_structure
from .pieces import assess_pieces, map_pawn_and_king_attacks
from .space import assess_space
from .terms import FULL_PHASE, FULL_SCALE, WEIGHT_COUNT
from .threats import assess_threats
from .trace import Tally, Tapered, Trace, endgame_of, middlegame_of

PAWN_CACHE_SHIFT: Final[Int] = 64 - 13
PAWN_CACHE_SIZE: Final[Int] = 1 << 64 - PAWN_CACHE_SHIFT


@struct
class PawnCacheEntry:
    key: Key
    score: Tapered
    passed_pawns: Bitboard
    # What each king made of these pawns, from the square where it last stood.
    king_scores = array(Tapered, COLOURS)
    kings = array(Square, COLOURS)


@struct
class Evaluator:
    weights = array(Tapered, WEIGHT_COUNT + 1)
    pawn_cache = array(PawnCacheEntry, PAWN_CACHE_SIZE)
    trace = Trace()


@kernel
def load_weights(evaluator: Evaluator, weights: Array[Tapered]) -> None:
    for weight in range(WEIGHT_COUNT):
        evaluator.weights[weight] = weights[weight]


@inline
def assess_king_among_pawns(
    tally: Tally, pos: Position, us: Colour, cached: PawnCacheEntry
) -> None:
    if cached.kings[us] == tally.kings[us]:
        tally.score += cached.king_scores[us]
        return
    before = tally.score
    assess_king_and_pawns(tally, pos, us)
    assess_king_and_passers(tally, pos, us)
    cached.kings[us] = tally.kings[us]
    cached.king_scores[us] = tally.score - before


@inline
def assess_pawns_and_kings(tally: Tally, evaluator: Evaluator, pos: Position) -> None:
    # The key of no pawns is 0, which would match an entry that has never been written.
    key = pos.pawn_key | 1
    cached = evaluator.pawn_cache[key >> PAWN_CACHE_SHIFT]
    if cached.key == key and not tally.tracing:
        tally.score += cached.score
        tally.passed_pawns = cached.passed_pawns
    else:
        before = tally.score
        tally.passed_pawns = 0
        assess_pawn_structure(tally, pos, WHITE)
        assess_pawn_structure(tally, pos, BLACK)
        cached.key = key
        cached.score = tally.score - before
        cached.passed_pawns = tally.passed_pawns
        cached.kings[WHITE] = cached.kings[BLACK] = SQUARES
    assess_king_among_pawns(tally, pos, WHITE, cached)
    assess_king_among_pawns(tally, pos, BLACK, cached)


@inline
def sum_terms(evaluator: Evaluator, pos: Position, tracing: bool) -> Tapered:
    """The colours are spelt out, not looped over, so that each call is compiled for its own."""
    tally = Tally()
    tally.score = 0
    tally.weights = evaluator.weights
    tally.tracing = tracing
    tally.trace = evaluator.trace
    tally.kings[WHITE] = king_square(pos, WHITE)
    tally.kings[BLACK] = king_square(pos, BLACK)

    count_material(tally, pos, WHITE)
    count_material(tally, pos, BLACK)
    if has_bare_king(pos, WHITE) or has_bare_king(pos, BLACK):
        if has_bare_king(pos, BLACK):
            assess_bare_king_hunt(tally, pos, WHITE)
        else:
            assess_bare_king_hunt(tally, pos, BLACK)
        # With no pawn to promote, the other terms would only blur the way to the mate.
        if not pos.kinds[PAWN]:
            return tally.score

    assess_pawns_and_kings(tally, evaluator, pos)
    map_pawn_and_king_attacks(tally, pos, WHITE)
    map_pawn_and_king_attacks(tally, pos, BLACK)
    assess_pieces(tally, pos, WHITE)
    assess_pieces(tally, pos, BLACK)
    assess_king_attack(tally, pos, WHITE)
    assess_king_attack(tally, pos, BLACK)
    assess_threats(tally, pos, WHITE)
    assess_threats(tally, pos, BLACK)
    assess_passed_pawns(tally, pos, WHITE)
    assess_passed_pawns(tally, pos, BLACK)
    assess_space(tally, pos, WHITE)
    assess_space(tally, pos, BLACK)
    return tally.score


@inline
def within_limits(score: Score) -> Score:
    return max(-MAX_EVALUATION, min(score, MAX_EVALUATION))


@inline
def blend(evaluator: Evaluator, pos: Position, total: Tapered) -> Score:
    phase = phase_of(pos)
    middlegame = within_limits(middlegame_of(total)) * phase
    endgame = within_limits(endgame_of(total)) * (FULL_PHASE - phase)
    if middlegame + endgame == 0:
        return 0
    lost = evaluator.weights[drawishness(pos, WHITE if middlegame + endgame > 0 else BLACK)]
    middlegame *= FULL_SCALE - middlegame_of(lost)
    endgame *= FULL_SCALE - endgame_of(lost)
    return divide(middlegame + endgame, FULL_PHASE * FULL_SCALE)


@kernel
def evaluate(evaluator: Evaluator, pos: Position) -> Score:
    """From White's side."""
    return blend(evaluator, pos, sum_terms(evaluator, pos, False))


@kernel
def trace_terms(evaluator: Evaluator, pos: Position) -> None:
    for weight in range(WEIGHT_COUNT):
        evaluator.trace.counts[weight] = 0
        evaluator.trace.where[weight] = 0
    sum_terms(evaluator, pos, True)
