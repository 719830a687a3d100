"""The classical evaluation: the sum of all terms, tapered by game phase and then scaled."""

from typing import Final

from ..board.position import Position, king_square
from ..board.types import (
    BLACK,
    COLOURS,
    MAX_EVAL,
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
from .endgame import evaluate_mop_up, has_bare_king, scaling_weight
from .king import evaluate_king_and_pawns, evaluate_king_attack
from .material import evaluate_material, game_phase
from .pawns import evaluate_king_and_passers, evaluate_passed_pawns, evaluate_pawn_structure
from .pieces import evaluate_pieces, init_attack_maps
from .space import evaluate_space
from .terms import FULL_PHASE, FULL_SCALE, WEIGHT_COUNT
from .threats import evaluate_threats
from .trace import EvalInfo, Tapered, Trace, endgame_of, middlegame_of

PAWN_HASH_SHIFT: Final[Int] = 64 - 13
PAWN_HASH_SIZE: Final[Int] = 1 << 64 - PAWN_HASH_SHIFT


@struct
class PawnHashEntry:
    key: Key
    score: Tapered
    passed_pawns: Bitboard
    # Each king's score against these pawns, and the square for which it was computed.
    king_scores = array(Tapered, COLOURS)
    kings = array(Square, COLOURS)


@struct
class Evaluator:
    weights = array(Tapered, WEIGHT_COUNT + 1)
    pawn_hash = array(PawnHashEntry, PAWN_HASH_SIZE)
    trace = Trace()


@kernel
def load_weights(evaluator: Evaluator, weights: Array[Tapered]) -> None:
    for weight in range(WEIGHT_COUNT):
        evaluator.weights[weight] = weights[weight]


@inline
def evaluate_king_with_pawn_hash(
    info: EvalInfo, pos: Position, us: Colour, cached: PawnHashEntry
) -> None:
    if cached.kings[us] == info.kings[us]:
        info.score += cached.king_scores[us]
        return
    before = info.score
    evaluate_king_and_pawns(info, pos, us)
    evaluate_king_and_passers(info, pos, us)
    cached.kings[us] = info.kings[us]
    cached.king_scores[us] = info.score - before


@inline
def evaluate_pawns_and_kings(info: EvalInfo, evaluator: Evaluator, pos: Position) -> None:
    # The key of no pawns is 0, which would match an entry that has never been written.
    key = pos.pawn_key | 1
    cached = evaluator.pawn_hash[key >> PAWN_HASH_SHIFT]
    if cached.key == key and not info.tracing:
        info.score += cached.score
        info.passed_pawns = cached.passed_pawns
    else:
        before = info.score
        info.passed_pawns = 0
        evaluate_pawn_structure(info, pos, WHITE)
        evaluate_pawn_structure(info, pos, BLACK)
        cached.key = key
        cached.score = info.score - before
        cached.passed_pawns = info.passed_pawns
        cached.kings[WHITE] = cached.kings[BLACK] = SQUARES
    evaluate_king_with_pawn_hash(info, pos, WHITE, cached)
    evaluate_king_with_pawn_hash(info, pos, BLACK, cached)


@inline
def sum_terms(evaluator: Evaluator, pos: Position, tracing: bool) -> Tapered:
    """Add up every term, from White's side.

    The colours are written out instead of looped over, so that each call is specialised for one.
    """
    info = EvalInfo()
    info.score = 0
    info.weights = evaluator.weights
    info.tracing = tracing
    info.trace = evaluator.trace
    info.kings[WHITE] = king_square(pos, WHITE)
    info.kings[BLACK] = king_square(pos, BLACK)

    evaluate_material(info, pos, WHITE)
    evaluate_material(info, pos, BLACK)
    if has_bare_king(pos, WHITE) or has_bare_king(pos, BLACK):
        if has_bare_king(pos, BLACK):
            evaluate_mop_up(info, pos, WHITE)
        else:
            evaluate_mop_up(info, pos, BLACK)
        # With no pawn on the board, the other terms would only distract from the mate.
        if not pos.by_type[PAWN]:
            return info.score

    evaluate_pawns_and_kings(info, evaluator, pos)
    init_attack_maps(info, pos, WHITE)
    init_attack_maps(info, pos, BLACK)
    evaluate_pieces(info, pos, WHITE)
    evaluate_pieces(info, pos, BLACK)
    evaluate_king_attack(info, pos, WHITE)
    evaluate_king_attack(info, pos, BLACK)
    evaluate_threats(info, pos, WHITE)
    evaluate_threats(info, pos, BLACK)
    evaluate_passed_pawns(info, pos, WHITE)
    evaluate_passed_pawns(info, pos, BLACK)
    evaluate_space(info, pos, WHITE)
    evaluate_space(info, pos, BLACK)
    return info.score


@inline
def clamp_eval(score: Score) -> Score:
    return max(-MAX_EVAL, min(score, MAX_EVAL))


@inline
def taper(evaluator: Evaluator, pos: Position, total: Tapered) -> Score:
    """Interpolate between middlegame and endgame by phase, after scaling a drawish ending."""
    phase = game_phase(pos)
    middlegame = clamp_eval(middlegame_of(total)) * phase
    endgame = clamp_eval(endgame_of(total)) * (FULL_PHASE - phase)
    if middlegame + endgame == 0:
        return 0
    lost = evaluator.weights[scaling_weight(pos, WHITE if middlegame + endgame > 0 else BLACK)]
    middlegame *= FULL_SCALE - middlegame_of(lost)
    endgame *= FULL_SCALE - endgame_of(lost)
    return divide(middlegame + endgame, FULL_PHASE * FULL_SCALE)


@kernel
def evaluate(evaluator: Evaluator, pos: Position) -> Score:
    """Return the classical evaluation, from White's side."""
    return taper(evaluator, pos, sum_terms(evaluator, pos, False))


@kernel
def trace_terms(evaluator: Evaluator, pos: Position) -> None:
    """Evaluate, and record in `evaluator.trace` how often each weight applies and where."""
    for weight in range(WEIGHT_COUNT):
        evaluator.trace.counts[weight] = 0
        evaluator.trace.where[weight] = 0
    sum_terms(evaluator, pos, True)
