"""When to challenge a bot, which one, and to what. Times are wall times."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol, TypeVar

from bot.config import Config, MatchTerms
from bot.config.matchmaking import MATCH_VARIANTS
from bot.lichess.events import Account
from bot.model.challenges import GameTerms, OutgoingChallenge
from bot.policy.cool_downs import CoolDown, Eligibility, eligibility
from bot.policy.quotas import Quota
from bot.policy.slots import Slots

T = TypeVar("T")

# Matchmaking leaves the rest of each daily limit to the operator, and to bots that challenge us.
GAMES_A_DAY, GAMES_BURST = 96, 3
CHALLENGES_A_DAY, CHALLENGES_BURST = 190, 20
RETRY_S = 60.0
# Correspondence games hold no slot, so nothing else would stop them piling up.
MOST_CORRESPONDENCE_GAMES = 20


class Rng(Protocol):
    def choices(
        self, population: Sequence[T], weights: Sequence[float] | None = ...
    ) -> list[T]: ...


@dataclass(frozen=True)
class Candidates:
    """The online bots, and all that rules some of them out."""

    me: Account
    bots: Sequence[Account]
    blocked: Collection[str]  # by the online lists, or by the operator's command
    cool_downs: Mapping[str, Collection[CoolDown]]
    slots: Slots
    casual_only: Collection[str] = ()  # bots that are offered no rated game
    # This tells whether the engine for a game against that bot knows the variant.
    can_play: Callable[[GameTerms, Account], bool] = lambda terms, bot: True


def next_challenge_at(idle_at: float, tried_at: float, games: Quota, challenges: Quota) -> float:
    """`idle_at` is when the bot will have been idle for long enough."""
    return max(
        idle_at,
        tried_at + RETRY_S,
        games.paced_at(GAMES_A_DAY, GAMES_BURST),
        challenges.paced_at(CHALLENGES_A_DAY, CHALLENGES_BURST),
    )


def may_challenge(slots: Slots, config: Config) -> bool:
    is_free = config.matchmaking.allow_during_games or not slots.taken
    return is_free and slots.can_afford_bot and slots.has_room(True, config.challenge)


def pick_challenge(
    candidates: Candidates, config: Config, now: float, rng: Rng
) -> OutgoingChallenge | None:
    """Pick the terms at random, and then a bot. Terms that suit no bot are picked again."""
    sections = [config.matchmaking, *config.matchmaking.overrides.values()]
    choices = [
        (section, terms, odds)
        for section in sections
        for terms, odds in _offerings(section, config, candidates.slots)
    ]
    while choices:
        ((section, terms, _),) = rng.choices(choices, [odds for *_, odds in choices])
        if bots := _most_eligible(candidates, _blocked(section, config), section, terms, now):
            weights = _weights(list(bots.values()), section.rating_preference)
            (bot_id,) = rng.choices(list(bots), weights)
            return OutgoingChallenge(bot_id, True, terms)
        choices = [
            item for item in choices if item[0] is not section or _kind(item[1]) != _kind(terms)
        ]
    return None


def _kind(terms: GameTerms) -> tuple[str, str, str]:
    """Return the parts of the terms on which the choice of an opponent depends."""
    return terms.speed, terms.variant, terms.mode


def _offerings(
    section: MatchTerms, config: Config, slots: Slots
) -> Iterator[tuple[GameTerms, float]]:
    """Yield terms with odds that add up to 1. Clocks and correspondence get half each."""
    has_too_many_by_day = len(slots.held) - slots.taken >= MOST_CORRESPONDENCE_GAMES
    live = [GameTerms(*clock) for clock in section.clocks]
    by_day = (
        [] if has_too_many_by_day else [GameTerms(days=days) for days in section.challenge_days]
    )
    modes = {"casual": [False], "rated": [True]}.get(section.challenge_mode, [False, True])
    paces = [clocks for clocks in (live, by_day) if clocks]
    for clocks in paces:
        combined = (
            replace(clock, variant=variant, rated=rated)
            for clock, variant, rated in product(clocks, _variants(section, config), modes)
        )
        allowed = [terms for terms in combined if terms.can_be_rated or not terms.rated]
        for terms in allowed:
            yield terms, 1 / len(paces) / len(allowed)


def _variants(section: MatchTerms, config: Config) -> list[str]:
    is_random = section.challenge_variant == "random"
    wanted = config.challenge.variants if is_random else (section.challenge_variant,)
    return [variant for variant in MATCH_VARIANTS if variant in wanted]


def _blocked(section: MatchTerms, config: Config) -> set[str]:
    matchmaking = config.matchmaking
    shared = config.challenge.block_list if matchmaking.include_challenge_block_list else ()
    return {*section.block_list, *matchmaking.block_list, *shared}


def _most_eligible(
    candidates: Candidates, blocked: set[str], section: MatchTerms, terms: GameTerms, now: float
) -> dict[str, int]:
    """Return the most eligible bots' ratings by id. A bot with no such rating is left out."""
    is_in_window = _window(section, candidates.me.rating(terms.variant, terms.speed))
    excluded = blocked | {candidates.me.id, *(slot.opponent for slot in candidates.slots.held)}
    excluded |= {*candidates.blocked, *(candidates.casual_only if terms.rated else ())}
    ratings = {
        bot.id: rating
        for bot in candidates.bots
        if (rating := bot.rating(terms.variant, terms.speed)) is not None
        and bot.id not in excluded
        and is_in_window(rating)
        and candidates.can_play(terms, bot)
    }
    eligibilities = {
        bot_id: eligibility(
            candidates.cool_downs.get(bot_id, ()), terms, section.challenge_filter, now
        )
        for bot_id in ratings
    }
    best = max([Eligibility.DOUBTFUL, *eligibilities.values()])
    return {bot_id: rating for bot_id, rating in ratings.items() if eligibilities[bot_id] == best}


def _window(section: MatchTerms, own_rating: int | None) -> Callable[[int], bool]:
    if (most_apart := section.opponent_rating_difference) is not None and own_rating:
        return lambda rating: abs(rating - own_rating) <= most_apart
    return lambda rating: section.opponent_min_rating <= rating <= section.opponent_max_rating


def _weights(ratings: Sequence[int], preference: str) -> list[float]:
    """The favoured end of the ratings is five times as likely as the other."""
    least, span = min(ratings), max(max(ratings) - min(ratings), 1)
    heights = [(rating - least) / span for rating in ratings]
    return [
        {"high": 1 + 4 * height, "low": 5 - 4 * height}.get(preference, 1) for height in heights
    ]
