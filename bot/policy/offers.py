"""Draws, resigning and takebacks."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from bot.config import Config
from bot.config.play import DrawOrResignSettings
from bot.records import Assessment, MoveRecord


@dataclass(frozen=True)
class Answer:
    offer: Literal["draw", "takeback"]
    yes: bool
    ply: int  # An answer holds for one position.


@dataclass(frozen=True)
class Offers:
    """Those of the opponent that stand."""

    draw: bool = False
    takeback: bool = False


@dataclass(frozen=True)
class Outlook:
    """How the game has been going."""

    moves: Sequence[MoveRecord]  # ours, the latest last
    men: int


def wants_draw(outlook: Outlook, settings: DrawOrResignSettings) -> bool:
    if not settings.offer_draw_enabled or outlook.men > settings.offer_draw_pieces:
        return False
    if (known := _table_result(outlook)) is not None and abs(known) == 2:
        return False
    if known == 0 and settings.offer_draw_for_egtb_zero:
        return True
    margin = settings.offer_draw_score
    return _has_held(outlook, settings.offer_draw_moves, lambda score: abs(score) <= margin)


def wants_to_resign(outlook: Outlook, settings: DrawOrResignSettings) -> bool:
    if not settings.resign_enabled:
        return False
    if (known := _table_result(outlook)) is not None and known > -2:
        return False
    if known == -2 and settings.resign_for_egtb_minus_two:
        return True
    return _has_held(outlook, settings.resign_moves, lambda score: score <= settings.resign_score)


def answer_to(
    offers: Offers, outlook: Outlook, our_turn: bool, ply: int, takebacks: int, config: Config
) -> Answer | None:
    """On our turn the move itself answers a draw, since their last move may have been a blunder."""
    if offers.takeback:
        return Answer("takeback", takebacks < config.max_takebacks_accepted, ply)
    if offers.draw and not our_turn:
        return Answer("draw", wants_draw(outlook, config.engine.draw_or_resign), ply)
    return None


def _table_result(outlook: Outlook) -> int | None:
    return outlook.moves[-1].assessment.table_result if outlook.moves else None


def _has_held(outlook: Outlook, count: int, holds: Callable[[float], bool]) -> bool:
    """A forced move has no score. It breaks no run, but nothing is decided on it."""
    if not outlook.moves or outlook.moves[-1].source == "forced":
        return False
    scores = [_score(move.assessment) for move in outlook.moves if move.source != "forced"][-count:]
    return len(scores) == count and all(score is not None and holds(score) for score in scores)


def _score(assessment: Assessment) -> float | None:
    if assessment.mate_in is not None:
        return math.copysign(math.inf, assessment.mate_in)
    return assessment.score_cp
