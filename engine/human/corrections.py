"""Corrects the predictor where moves that are each human would not add up to a human game.

A person who is winning follows a plan. Moves that are drawn one by one have none, and wander until
the game is drawn. So the longer a won position lasts without a capture or a pawn move, the more the
search's scores count.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import chess

WON_CP = 400
# A move that scores less than this has thrown the win away.
STILL_AHEAD_CP = 100
# A greater loss counts no more, or a mate that the search sees would never be missed.
GREATEST_LOSS_CP = 200
# A first repetition loses no score, so it is charged this.
REPETITION_LOSS_CP = 30


class Technique(NamedTuple):
    """Both numbers are taken off a move's logit."""

    # This is for each pawn of score that the move loses, and each ply without progress.
    urgency: float
    # This is for a move that throws away the win against a bare king.
    care: float


# Ratings in between are interpolated.
TECHNIQUE = {
    600: Technique(urgency=0.015, care=0),
    800: Technique(urgency=0.03, care=0.5),
    1200: Technique(urgency=0.3, care=3),
    1600: Technique(urgency=2, care=8),
    2400: Technique(urgency=4, care=12),
}
# So many plies without progress are free. Against a bare king, people know the way by heart.
FREE_PLIES, FREE_PLIES_IN_MATING = 10, 4
URGENCY_SHARE_BEFORE_MATING = 0.2


class MoveScore(NamedTuple):
    score_cp: int
    repeats: bool


def faces_bare_king(board: chess.Board) -> bool:
    return board.occupied_co[not board.turn].bit_count() == 1


def corrections(board: chess.Board, moves: Sequence[MoveScore], rating: int) -> list[float]:
    """Return what to add to each move's logit."""
    best_cp = max(move.score_cp for move in moves)
    if best_cp < WON_CP:
        return [0.0] * len(moves)
    urgency, care = _technique_at(rating)
    if faces_bare_king(board):
        urgency *= max(board.halfmove_clock - FREE_PLIES_IN_MATING, 0)
    else:
        urgency *= max(board.halfmove_clock - FREE_PLIES, 0) * URGENCY_SHARE_BEFORE_MATING
        care = 0

    def penalty(move: MoveScore) -> float:
        loss_cp = min(best_cp - move.score_cp, GREATEST_LOSS_CP) + move.repeats * REPETITION_LOSS_CP
        return urgency * loss_cp / 100 + care * (move.score_cp < STILL_AHEAD_CP)

    return [-penalty(move) for move in moves]


def _technique_at(rating: int) -> Technique:
    ratings = list(TECHNIQUE)
    above = bisect_left(ratings, rating, lo=1)
    low, high = ratings[above - 1 : above + 1]
    share = (rating - low) / (high - low)
    pairs = zip(TECHNIQUE[low], TECHNIQUE[high], strict=True)
    return Technique(*(lower + share * (higher - lower) for lower, higher in pairs))
