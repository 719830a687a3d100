"""Picks the moves that decided a game."""

from collections.abc import Sequence

import chess

from engine.coach.reviewed_move import ReviewedMove
from engine.coach.scale import LEAST_LOSS

MOST_MOMENTS, FEWEST_MOMENTS = 3, 2
# A side is still in the game with so many winning chances, is losing, and is all but lost.
FAIR_CHANCES, LOSING_CHANCES, DECIDED_CHANCES = 40, 30, 20
# The same tactic, overlooked again within this many plies, is not another moment.
SAME_MOMENT_PLIES = 4


def turning_point(moves: Sequence[ReviewedMove]) -> ReviewedMove | None:
    """Return the greatest error of the loser from which they never recovered.

    If the last position is not lost, return the move that changed the game most.
    """
    bad = [move for move in moves if move.judgement]
    for loser in chess.COLORS if bad else ():
        if _chances_of(loser, moves[-1]) < LOSING_CHANCES:
            fine = (m.ply for m in reversed(moves) if _chances_of(loser, m) >= FAIR_CHANCES)
            last_fine_ply = next(fine, 0)
            bad = [move for move in bad if move.color == loser and move.ply > last_fine_ply] or bad
    return max(bad, key=_weight, default=None)


def key_moments(moves: Sequence[ReviewedMove]) -> tuple[ReviewedMove, ...]:
    """Return up to three, in the order of the game. The turning point is one of them."""
    if not (first := turning_point(moves)):
        return ()
    chosen = [first]
    for move in sorted((move for move in moves if move.judgement), key=_weight, reverse=True):
        is_minor = move.judgement == "inaccuracy" or _weight(move) < LEAST_LOSS["inaccuracy"]
        # A small slip of the other side has decided nothing.
        if is_minor and move.color != first.color:
            continue
        most = FEWEST_MOMENTS if is_minor else MOST_MOMENTS
        if len(chosen) < most and not any(_is_same_moment(move, other) for other in chosen):
            chosen.append(move)
    return tuple(sorted(chosen, key=lambda move: move.ply))


def _chances_of(color: chess.Color, move: ReviewedMove) -> float:
    return move.chances_after if move.color == color else 100 - move.chances_after


def _weight(move: ReviewedMove) -> float:
    """Chances count in full only while the game is open, and a tenth while it is decided."""
    before, after = (
        max(DECIDED_CHANCES, min(chances, 100 - DECIDED_CHANCES))
        for chances in (move.chances_before, move.chances_after)
    )
    return before - after + (move.chances_before - move.chances_after) / 10


def _is_same_moment(one: ReviewedMove, other: ReviewedMove) -> bool:
    def key_moves(move: ReviewedMove) -> set[chess.Move]:
        return {*move.best_line[:1], *move.refutation[:1]}

    is_near = abs(one.ply - other.ply) <= SAME_MOMENT_PLIES
    return one is other or (is_near and bool(key_moves(one) & key_moves(other)))
