"""Draws, resigning and takebacks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import chess
from chess.variant import CrazyhouseBoard

from bot.config import Config
from bot.config.engine import DrawOrResignSettings
from bot.model.records import Assessment, MoveRecord

# Playing like a person, the bot takes a draw when it is this far behind. It also takes one when it
# is at most slightly ahead, once the game is this long or has this few pieces left.
WORSE_CP = -150
SLIGHTLY_AHEAD_CP = 60
LONG_GAME_MOVES = 30
FEW_PIECES = 16


@dataclass(frozen=True)
class Answer:
    offer: Literal["draw", "takeback"]
    yes: bool
    ply: int  # An answer holds for one position.


@dataclass(frozen=True)
class Offers:
    """The opponent's offers that are open."""

    draw: bool = False
    takeback: bool = False


@dataclass(frozen=True)
class ScoreHistory:
    """The full engine's scores of our moves so far, and what else bears on a draw or resigning."""

    moves: Sequence[MoveRecord]  # ours, the latest last
    pieces: int  # as `pieces_left` counts them
    # The bot plays a casual game below full strength.
    is_friendly: bool = False
    # The bot gave odds, so a bad score is no reason to resign and a draw no success.
    gives_odds: bool = False
    # At a rating, the last move may be a blunder that is yet to be played. This is then the score
    # of the best other move.
    alternative_cp: float = -math.inf


def pieces_left(board: chess.Board) -> int:
    """Count the pieces, in the pockets too, as if the variant had started with 32."""
    in_pockets = sum(map(len, board.pockets)) if isinstance(board, CrazyhouseBoard) else 0
    return round(
        (board.occupied.bit_count() + in_pockets) * 32 / type(board)().occupied.bit_count()
    )


def wants_draw(history: ScoreHistory, settings: DrawOrResignSettings) -> bool:
    if history.gives_odds or not settings.offer_draw_enabled:
        return False
    if history.pieces > settings.offer_draw_pieces:
        return False
    if (known := _wdl(history)) is not None and abs(known) == 2:
        return False
    if known == 0 and settings.offer_draw_for_egtb_zero:
        return True
    if history.alternative_cp > (margin := settings.offer_draw_score):
        return False
    return _has_held(history, settings.offer_draw_moves, lambda score: abs(score) <= margin)


def accepts_draw(history: ScoreHistory, settings: DrawOrResignSettings) -> bool:
    return wants_draw(history, settings) or (history.is_friendly and _suits_a_person(history))


def wants_to_resign(history: ScoreHistory, settings: DrawOrResignSettings) -> bool:
    if history.gives_odds or not settings.resign_enabled:
        return False
    if history.alternative_cp > settings.resign_score:
        return False
    if (known := _wdl(history)) is not None and known > -2:
        return False
    if known == -2 and settings.resign_for_egtb_minus_two:
        return True
    return _has_held(history, settings.resign_moves, lambda score: score <= settings.resign_score)


def answer_to(
    offers: Offers, history: ScoreHistory, our_turn: bool, ply: int, takebacks: int, config: Config
) -> Answer | None:
    """On our turn the move itself answers a draw, since their last move may have been a blunder."""
    if offers.takeback:
        return Answer("takeback", takebacks < config.max_takebacks_accepted, ply)
    if offers.draw and not our_turn:
        return Answer("draw", accepts_draw(history, config.engine.draw_or_resign), ply)
    return None


def _suits_a_person(history: ScoreHistory) -> bool:
    if not history.moves or (latest := _score(history.moves[-1].assessment)) is None:
        return False
    is_late = len(history.moves) >= LONG_GAME_MOVES or history.pieces <= FEW_PIECES
    return max(latest, history.alternative_cp) <= (SLIGHTLY_AHEAD_CP if is_late else WORSE_CP)


def _wdl(history: ScoreHistory) -> int | None:
    return history.moves[-1].assessment.table_result if history.moves else None


def _has_held(history: ScoreHistory, count: int, holds: Callable[[float], bool]) -> bool:
    """Test the last `count` scores. Forced moves are skipped, and nothing is decided on one."""
    if not history.moves or history.moves[-1].source == "forced":
        return False
    scores = [_score(move.assessment) for move in history.moves if move.source != "forced"][-count:]
    return len(scores) == count and all(score is not None and holds(score) for score in scores)


def _score(assessment: Assessment) -> float | None:
    if assessment.mate_in is not None:
        return math.copysign(math.inf, assessment.mate_in)
    return assessment.score_cp
