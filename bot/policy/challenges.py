"""Which challenges to accept, and the reason to give for the others."""

import math
from typing import Literal

import engine
from bot.config import ChallengeSettings
from bot.events import PLAYABLE_VARIANTS, STANDARD_START, Challenge
from bot.lichess import SPEEDS

# As on Lichess, `casual`, `rated` and `standard` name what we would accept instead.
DeclineReason = Literal[
    "generic",
    "later",
    "tooFast",
    "tooSlow",
    "timeControl",
    "rated",
    "casual",
    "standard",
    "variant",
    "noBot",
    "onlyBot",
]
Objection = DeclineReason | None


def decline_reason(challenge: Challenge, settings: ChallengeSettings) -> Objection:
    """None if the challenge is acceptable."""
    return (
        _opponent(challenge, settings)
        or _variant(challenge, settings)
        or _speed(challenge, settings)
        or _clock(challenge, settings)
        or _mode(challenge, settings)
        or _position(challenge)
    )


def _opponent(challenge: Challenge, settings: ChallengeSettings) -> Objection:
    challenger = challenge.challenger
    if challenger.id in settings.block_list:
        return "generic"
    if settings.allow_list and challenger.id not in settings.allow_list:
        return "generic"
    if challenger.is_bot:
        return None if settings.accept_bot else "noBot"
    return "onlyBot" if settings.only_bot else None


def _variant(challenge: Challenge, settings: ChallengeSettings) -> Objection:
    accepted = set(settings.variants).intersection(PLAYABLE_VARIANTS)
    if challenge.variant in accepted:
        return None
    return "standard" if accepted == {"standard"} else "variant"


def _speed(challenge: Challenge, settings: ChallengeSettings) -> Objection:
    if challenge.speed == "ultraBullet":
        return "tooFast"
    if challenge.speed in settings.time_controls:
        return None
    if challenge.speed not in SPEEDS or not settings.time_controls:
        return "timeControl"
    ranks = [SPEEDS.index(speed) for speed in settings.time_controls]
    return _outside(SPEEDS.index(challenge.speed), min(ranks), max(ranks)) or "timeControl"


def _clock(challenge: Challenge, settings: ChallengeSettings) -> Objection:
    clock = challenge.time_control
    if clock.limit_s is None:
        return _outside(clock.days_per_turn or math.inf, settings.min_days, settings.max_days)
    base = _outside(clock.limit_s, settings.min_base, settings.max_base)
    increment = _outside(clock.increment_s, settings.min_increment, settings.max_increment)
    if base and increment and base != increment:
        return "timeControl"
    return base or increment


def _outside(value: float, least: float, most: float) -> Objection:
    if value < least:
        return "tooFast"
    return "tooSlow" if value > most else None


def _mode(challenge: Challenge, settings: ChallengeSettings) -> Objection:
    if challenge.rated:
        return None if "rated" in settings.modes else "casual"
    return None if "casual" in settings.modes else "rated"


def _position(challenge: Challenge) -> Objection:
    if challenge.initial_fen == STANDARD_START:
        return None
    try:
        board = engine.parse_fen(challenge.initial_fen).board
    except engine.PositionError:
        return "generic"
    return "generic" if board.is_game_over() else None
