"""Describes a challenge or a game for the rules, and says which engine can play it."""

from collections.abc import Collection

from bot.config import GameSettings, LiveConfig, Pairing
from bot.lichess.events import Account, Challenge, Player
from bot.lichess.variants import BUILTIN_VARIANTS, VARIANTS
from bot.model.challenges import GameTerms
from bot.policy.strength import configured_strength

COLORS = ("white", "black")


def against(opponent: Player) -> Pairing:
    kind = "human" if opponent.is_person else "bot"
    return Pairing(opponent=kind, name=opponent.id or None, rating=opponent.rating)


def pairing_of(challenge: Challenge) -> Pairing:
    return against(challenge.challenger)._replace(
        speed=challenge.speed,
        clock=str(challenge.time_control),
        variant=challenge.variant,
        color="black" if challenge.final_color == "white" else "white",
        mode="rated" if challenge.rated else "casual",
    )


def playable_variants(settings: GameSettings, game: Pairing) -> Collection[str]:
    """Below full strength the built-in engine plays what it knows, even beside an external one.

    Until an external engine has been tried, nothing is ruled out, and no game is admitted.
    """
    if not settings.declaration:
        return VARIANTS if settings.assets.program else BUILTIN_VARIANTS
    is_full = configured_strength(settings.config.engine, game).is_full
    return settings.declaration.variants.union(() if is_full else BUILTIN_VARIANTS)


def can_offer(config: LiveConfig, terms: GameTerms, user: Account) -> bool:
    """Whether an engine plays these terms' variant, with whichever colour we get."""
    opponent = Player(id=user.id, title=user.title, rating=user.rating(terms.variant, terms.speed))
    base = against(opponent)._replace(
        speed=terms.speed, clock=terms.clock, variant=terms.variant, mode=terms.mode
    )
    games = (base._replace(color=color) for color in COLORS)
    return all(terms.variant in playable_variants(config.for_game(game), game) for game in games)


def undeclared_variants(config: LiveConfig) -> list[str]:
    """Warn of each listed variant that no engine plays, unless the loader has done so."""
    current, assets = config.current, config.assets
    if not assets.programs:
        return []
    playable = {variant for each in config.declarations.values() for variant in each.variants}
    if not all(each.program for each in (assets, *assets.by_rules.values())):
        playable.update(BUILTIN_VARIANTS)
    names = " or ".join(dict.fromkeys(each.name for each in config.declarations.values()))
    return [
        f"challenge.variants lists {variant}, which is not declared by {names}"
        for variant in current.every_listed("variants")
        if variant not in playable
    ]


def lack_of_engine(settings: GameSettings, variant: str) -> str:
    if declaration := settings.declaration:
        return f"{declaration.name} does not declare {variant}"
    return f"the built-in engine does not play {variant}"
