"""Which challenges to accept, and the reason to give for the others."""

import math
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

import engine
from bot.config import ChallengeSettings, GameSettings, Pairing
from bot.config.values import speed_of_time_control
from bot.lichess.events import STANDARD_START, Challenge
from bot.lichess.limits import SPEEDS
from bot.lichess.variants import variant_of
from bot.policy.pairings import lack_of_engine, playable_variants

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


class Decline(NamedTuple):
    reason: DeclineReason  # for the challenger
    cause: str  # for the operator: a key of the config, or a few words
    rule: str | None = None  # the label of the one that sets that key


@dataclass(frozen=True)
class ChallengerStatus:
    """What the daemon knows of a challenger, beyond the challenge."""

    is_blocked: bool = False  # by the operator's command
    is_blocked_online: bool = False
    games_and_challenges: int = 0  # games, and other challenges that wait
    recently_accepted: int = 0
    can_afford_bot: bool = True


def decline_for(
    challenge: Challenge, game: Pairing, status: ChallengerStatus, settings: GameSettings
) -> Decline | None:
    """Return the first reason to decline. Lasting reasons come before temporary ones."""
    filters, playable = settings.config.challenge, playable_variants(settings, game)

    def unless_waived(*declines: Iterator[Decline]) -> Iterable[Decline]:
        return () if filters.always_accept else chain(*declines)

    declines = chain(
        [Decline("generic", "zeitnot block")] if status.is_blocked else [],
        unless_waived(_opponent(challenge, status, filters)),
        _slots(challenge, filters),
        unless_waived(_rating(challenge, filters), _variant(challenge, filters, playable)),
        _engine(challenge.variant, settings, playable),
        _ultrabullet(challenge),
        unless_waived(pace_declines(challenge, filters), _mode(challenge, filters)),
        _position(challenge, settings, playable),
        unless_waived(_load(challenge, status, filters)),
        _quota(challenge, status),
    )
    decline = next(declines, None)
    return decline and _with_rule(decline, settings)


def _with_rule(decline: Decline, settings: GameSettings) -> Decline:
    rule = settings.rule_behind("challenge", *decline.cause.split(" and "))
    return decline._replace(rule=decline.rule or rule)


def pace_declines(challenge: Challenge, settings: ChallengeSettings) -> Iterator[Decline]:
    return chain(_speed(challenge, settings), _clock(challenge, settings))


def in_order(by_arrival: Iterable[Challenge], settings: ChallengeSettings) -> list[Challenge]:
    def place(challenge: Challenge) -> tuple[bool, bool, int]:
        challenger = challenge.challenger
        must_wait = settings.preference == ("human" if challenger.is_bot else "bot")
        if settings.sort_by == "first":
            return must_wait, False, 0
        is_titled = bool(challenger.title) and not challenger.is_bot
        return must_wait, not is_titled, -(challenger.rating or 0)

    return sorted(by_arrival, key=place)


def _opponent(
    challenge: Challenge, status: ChallengerStatus, settings: ChallengeSettings
) -> Iterator[Decline]:
    challenger = challenge.challenger
    if challenger.id in settings.block_list:
        yield Decline("generic", "block_list")
    if status.is_blocked_online:
        yield Decline("generic", "online_block_list")
    if settings.allow_list and challenger.id not in settings.allow_list:
        yield Decline("generic", "allow_list")
    if challenger.is_bot and not settings.accept_bot:
        yield Decline("noBot", "accept_bot")
    if not challenger.is_bot and settings.only_bot:
        yield Decline("onlyBot", "only_bot")


def _slots(challenge: Challenge, settings: ChallengeSettings) -> Iterator[Decline]:
    if challenge.challenger.is_bot and not settings.bot_slots:
        yield Decline("noBot", "games_reserved_for_humans")


def _rating(challenge: Challenge, settings: ChallengeSettings) -> Iterator[Decline]:
    """An anonymous challenger has no rating, and passes."""
    theirs, ours = challenge.challenger.rating, challenge.dest_user.rating
    if theirs is None:
        return
    if theirs < settings.min_rating:
        yield Decline("generic", "min_rating")
    if theirs > settings.max_rating:
        yield Decline("generic", "max_rating")
    most_apart = settings.rating_difference
    if ours is not None and most_apart is not None and abs(theirs - ours) > most_apart:
        yield Decline("generic", "rating_difference")


def _variant(
    challenge: Challenge, settings: ChallengeSettings, playable: Collection[str]
) -> Iterator[Decline]:
    if challenge.variant not in settings.variants:
        yield Decline(_other_variant(settings, playable), "variants")


def _engine(variant: str, settings: GameSettings, playable: Collection[str]) -> Iterator[Decline]:
    if variant not in playable:
        reason = _other_variant(settings.config.challenge, playable)
        rule = settings.rule_behind("engine", "external", "dir", "name")
        yield Decline(reason, lack_of_engine(settings, variant), rule)


def _other_variant(settings: ChallengeSettings, playable: Collection[str]) -> DeclineReason:
    return (
        "standard" if set(settings.variants).intersection(playable) == {"standard"} else "variant"
    )


def _ultrabullet(challenge: Challenge) -> Iterator[Decline]:
    if challenge.speed == "ultraBullet":
        yield Decline("tooFast", "bots may not play ultraBullet")


def _speed(challenge: Challenge, settings: ChallengeSettings) -> Iterator[Decline]:
    if challenge.speed not in SPEEDS or not settings.time_controls:
        yield Decline("timeControl", "time_controls")
    elif {challenge.speed, str(challenge.time_control)}.isdisjoint(settings.time_controls):
        ranks = [SPEEDS.index(speed_of_time_control(each)) for each in settings.time_controls]
        outside = _outside(SPEEDS.index(challenge.speed), min(ranks), max(ranks), "")
        yield Decline(outside.reason if outside else "timeControl", "time_controls")


def _clock(challenge: Challenge, settings: ChallengeSettings) -> Iterator[Decline]:
    clock = challenge.time_control
    if clock.limit_s is None:
        days = clock.days_per_turn or math.inf
        yield from filter(None, [_outside(days, settings.min_days, settings.max_days, "days")])
        return
    base = _outside(clock.limit_s, settings.min_base, settings.max_base, "base")
    least, most = settings.min_increment, settings.max_increment
    increment = _outside(clock.increment_s, least, most, "increment")
    if base and increment and base.reason != increment.reason:
        yield Decline("timeControl", f"{base.cause} and {increment.cause}")
    yield from filter(None, [base, increment])
    is_bots_bullet = challenge.challenger.is_bot and challenge.speed == "bullet"
    if is_bots_bullet and settings.bullet_requires_increment and not clock.increment_s:
        yield Decline("timeControl", "bullet_requires_increment")


def _outside(value: float, least: float, most: float, name: str) -> Decline | None:
    if value < least:
        return Decline("tooFast", f"min_{name}")
    return Decline("tooSlow", f"max_{name}") if value > most else None


def _mode(challenge: Challenge, settings: ChallengeSettings) -> Iterator[Decline]:
    if ("rated" if challenge.rated else "casual") not in settings.modes:
        yield Decline("casual" if challenge.rated else "rated", "modes")


def _position(
    challenge: Challenge, settings: GameSettings, playable: Collection[str]
) -> Iterator[Decline]:
    """A challenge in Horde or Racing Kings carries a FEN too, which is that variant's own start."""
    if challenge.initial_fen == STANDARD_START or not variant_of(challenge.variant).has_usual_rules:
        return
    try:
        board = engine.parse_fen(challenge.initial_fen).board
    except engine.PositionError:
        yield Decline("generic", "the position is impossible")
        return
    if board.is_game_over():
        yield Decline("generic", "the position is a finished game")
    if board.chess960:
        yield from _engine("chess960", settings, playable)


def _load(
    challenge: Challenge, status: ChallengerStatus, settings: ChallengeSettings
) -> Iterator[Decline]:
    if status.games_and_challenges >= settings.max_simultaneous_games_per_user:
        yield Decline("later", "max_simultaneous_games_per_user")
    if not challenge.challenger.is_bot:
        return
    most, age_s = settings.max_recent_bot_challenges, settings.recent_bot_challenge_age
    if most is not None and age_s is not None and status.recently_accepted >= most:
        yield Decline("later", "max_recent_bot_challenges")


def _quota(challenge: Challenge, status: ChallengerStatus) -> Iterator[Decline]:
    if challenge.challenger.is_bot and not status.can_afford_bot:
        yield Decline("later", "the day's games against bots are used up")
