"""Whether the bot would play an arena's games."""

from itertools import product

from bot.config import GameSettings, LiveConfig, Pairing
from bot.config.conditions import example_games
from bot.lichess.events import Challenge
from bot.lichess.limits import speed_of
from bot.lichess.responses import ArenaDetails
from bot.policy.challenges import pace_declines
from bot.policy.pairings import COLORS, lack_of_engine, playable_variants


def reason_to_avoid_arena(arena: ArenaDetails, config: LiveConfig) -> str | None:
    """Say why the bot would decline somebody's challenge with the arena's variant and clock."""
    clock = arena.clock
    speed = "" if clock.limit_s is None else speed_of(clock.limit_s, clock.increment_s)
    terms = Pairing(speed=speed, clock=str(clock), variant=arena.variant, arena=True)
    terms = terms._replace(mode="rated" if arena.rated else "casual")
    # A rule may choose the engine by the opponent's name or rating, and anybody may be paired.
    for one in example_games([rule.when for rule in config.current.rules if rule.engine]):
        game = terms._replace(
            opponent=one.opponent, name=one.name, rating=one.rating, color=one.color
        )
        if arena.variant not in playable_variants(settings := config.for_game(game), game):
            return lack_of_engine(settings, arena.variant)
    games = (
        terms._replace(opponent=kind, color=color)
        for kind, color in product(("bot", "human"), COLORS)
    )
    return next(
        filter(None, (_fault_of_arena(arena, game, config.for_game(game)) for game in games)), None
    )


def _fault_of_arena(arena: ArenaDetails, game: Pairing, settings: GameSettings) -> str | None:
    filters, terms = settings.config.challenge, f"its clock, {game.clock} ({game.speed}),"
    if game.speed == "ultraBullet":
        return f"{terms} is one that Lichess does not let bots play"
    if filters.always_accept:
        return None
    if arena.variant not in filters.variants:
        return f"{_key('variants', settings)} does not list {arena.variant}"
    challenge = Challenge.model_construct(id="", speed=game.speed, time_control=arena.clock)
    decline = next(pace_declines(challenge, filters), None) if game.speed else None
    return decline and f"{terms} is ruled out by {_key(decline.cause, settings)}"


def _key(cause: str, settings: GameSettings) -> str:
    rule = settings.rule_behind("challenge", *cause.split())
    return f"challenge.{cause} of {rule}" if rule else f"challenge.{cause}"
