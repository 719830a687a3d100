"""Corrects the predictor in won positions.

A person who is winning follows a plan. Moves that are drawn one by one have none, and wander until
the game is drawn. So the longer a won position lasts without a capture or a pawn move, the more the
search's scores count.
"""

from collections.abc import Sequence

import chess

from engine.human.skill import Skill

WON_CP = 400
# A move that scores less than this has thrown the win away.
STILL_AHEAD_CP = 100
# A greater loss counts no more, or a mate that the search sees would never be missed.
GREATEST_LOSS_CP = 200
# A first repetition loses no score, so it is charged this.
REPETITION_LOSS_CP = 30
# So many plies without progress are free. Against a bare king, people know the way by heart.
FREE_PLIES, FREE_PLIES_IN_MATING = 10, 4
URGENCY_SHARE_BEFORE_MATING = 0.2


def faces_bare_king(board: chess.Board) -> bool:
    return board.occupied_co[not board.turn].bit_count() == 1


def technique_penalties(
    board: chess.Board, scores_cp: Sequence[int], repeats: Sequence[int], skill: Skill
) -> list[float]:
    """Return what to take off each move's logit."""
    best_cp = max(scores_cp)
    if best_cp < WON_CP:
        return [0.0] * len(scores_cp)
    if faces_bare_king(board):
        idle_plies, care = float(board.halfmove_clock - FREE_PLIES_IN_MATING), skill.care
    else:
        idle_plies, care = (board.halfmove_clock - FREE_PLIES) * URGENCY_SHARE_BEFORE_MATING, 0
    per_cp = skill.urgency * max(idle_plies, 0) / 100
    return [
        per_cp * (min(best_cp - score_cp, GREATEST_LOSS_CP) + is_repetition * REPETITION_LOSS_CP)
        + care * (score_cp < STILL_AHEAD_CP)
        for score_cp, is_repetition in zip(scores_cp, repeats, strict=True)
    ]
