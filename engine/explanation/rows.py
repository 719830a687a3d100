"""The classical evaluation as rows that add up to it exactly."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache

import chess

from engine.board.encoding import encode_position
from engine.eval.terms import Term, all_terms
from engine.eval.weights import Weights
from engine.kernel.board.types import BLACK, MAX_EVAL, WHITE
from engine.kernel.eval.terms import FULL_PHASE, FULL_SCALE, NO_SCALING
from engine.native.loader import kernel

# Before rounding, a row is a whole number of these parts of a centipawn.
PARTS = FULL_PHASE * FULL_SCALE

CEILING = Term(
    id="ceiling",
    group="material",
    name="Beyond the scale",
    description="An advantage this large is cut short, to keep it below a mate.",
    sign="",
    axes=(),
    start=NO_SCALING,
)


@dataclass(frozen=True)
class Row:
    """One term's part in an evaluation, in centipawns from White's side."""

    id: str
    group: str
    name: str
    description: str
    mg: int
    eg: int
    score: int
    squares: tuple[str, ...]


@dataclass(frozen=True)
class Breakdown:
    total: int
    phase: float
    rows: tuple[Row, ...]
    # The squares that earned each weight, even where the two sides cancel out.
    earned_on: dict[int, chess.Bitboard]


@dataclass
class _Sum:
    """A row before rounding. `mg` and `eg` are in 128ths of a centipawn."""

    mg: int = 0
    eg: int = 0
    where: chess.Bitboard = 0


@cache
def _terms_by_weight() -> dict[int, Term]:
    return {weight: term for term in all_terms() for weight in term.weights}


def _rounded(numerator: int, denominator: int) -> int:
    """Halves go away from zero, so that both colours are treated alike."""
    size = (2 * abs(numerator) + denominator) // (2 * denominator)
    return size if numerator > 0 else -size


def _share_out(total: int, exact_parts: list[int]) -> list[int]:
    """Round each part, then adjust those with the largest errors until they add up to `total`."""
    shares = [_rounded(parts, PARTS) for parts in exact_parts]
    # Only rounding may be shared out. More would hide a trace that disagrees with play.
    assert abs(total * PARTS - sum(exact_parts)) < PARTS
    while missing := total - sum(shares):
        step = 1 if missing > 0 else -1
        gaps = [step * (parts - PARTS * s) for parts, s in zip(exact_parts, shares, strict=True)]
        shares[gaps.index(max(gaps))] += step
    return shares


def break_down(board: chess.Board, weights: Weights) -> Breakdown:
    """The evaluation, with a row for each term in which the sides differ."""
    tracer = kernel.Tracer(weights.packed)
    tracer.set_position(encode_position(board))
    total, phase = tracer.evaluate(), tracer.phase()
    sums: dict[str, _Sum] = defaultdict(_Sum)
    trace = tracer.trace()
    for weight, count, where in trace:
        running = sums[_terms_by_weight()[weight].id]
        running.mg += FULL_SCALE * count * weights.mg[weight]
        running.eg += FULL_SCALE * count * weights.eg[weight]
        running.where |= where if count else 0

    def totals() -> _Sum:
        return _Sum(sum(s.mg for s in sums.values()), sum(s.eg for s in sums.values()))

    def blended(row: _Sum) -> int:
        return row.mg * phase + row.eg * (FULL_PHASE - phase)

    raw, limit = totals(), FULL_SCALE * MAX_EVAL
    capped = _Sum(max(-limit, min(raw.mg, limit)), max(-limit, min(raw.eg, limit)))
    sums[CEILING.id] = _Sum(capped.mg - raw.mg, capped.eg - raw.eg)
    leader = chess.WHITE if blended(capped) > 0 else chess.BLACK
    scaling = tracer.scaling_weight(WHITE if leader == chess.WHITE else BLACK)
    if blended(capped) and scaling != NO_SCALING:
        sums[_terms_by_weight()[scaling].id] = _Sum(
            -capped.mg // FULL_SCALE * weights.mg[scaling],
            -capped.eg // FULL_SCALE * weights.eg[scaling],
            _drawish_squares(board, leader, _terms_by_weight()[scaling]),
        )

    listed = [(term, sums[term.id]) for term in (CEILING, *all_terms()) if term.id in sums]
    listed = [(term, row) for term, row in listed if row.mg or row.eg]
    scores = _share_out(total, [blended(row) for _, row in listed])
    rows = tuple(_row(term, row, score) for (term, row), score in zip(listed, scores, strict=True))
    return Breakdown(total, phase / FULL_PHASE, rows, {w: where for w, _, where in trace})


def _drawish_squares(board: chess.Board, leader: chess.Color, term: Term) -> chess.Bitboard:
    if term.id == "opposite_bishops":
        return board.bishops
    pieces = board.occupied_co[leader]
    return pieces & board.pawns or pieces


def _row(term: Term, row: _Sum, score: int) -> Row:
    mg, eg = _rounded(row.mg, FULL_SCALE), _rounded(row.eg, FULL_SCALE)
    squares = tuple(chess.SQUARE_NAMES[square] for square in chess.scan_forward(row.where))
    return Row(term.id, term.group, term.name, term.description, mg, eg, score, squares)


def row_changes(before: Breakdown, after: Breakdown) -> tuple[Row, ...]:
    """What each row gained, and where. They add up to the change in the total."""
    old, new = {row.id: row for row in before.rows}, {row.id: row for row in after.rows}
    changes = []
    for term in (CEILING, *all_terms()):
        moved = _Sum()
        for weight in term.weights:
            moved.where |= before.earned_on.get(weight, 0) ^ after.earned_on.get(weight, 0)
        blank = _row(term, moved, 0)
        was, now = old.get(term.id, blank), new.get(term.id, blank)
        mg, eg, score = now.mg - was.mg, now.eg - was.eg, now.score - was.score
        if mg or eg or score:
            squares = blank.squares or now.squares or was.squares
            changes.append(replace(blank, mg=mg, eg=eg, score=score, squares=squares))
    return tuple(changes)
