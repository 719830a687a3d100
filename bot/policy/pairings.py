"""Describes a challenge or a game for the rules, and says which engine can play it."""

from collections.abc import Collection

from bot.config import GameSettings, LiveConfig, Pairing
from bot.lichess.events import Account, Challenge, Player
from bot.lichess.variants import VARIANTS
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
    """The built-in engine plays every variant. An external one plays at full strength only.

    Until an external engine has been tried, nothing is ruled out, and no game is admitted.
    """
    is_full = configured_strength(settings.config.engine, game).is_full
    return settings.declaration.variants if settings.declaration and is_full else VARIANTS


def can_offer(config: LiveConfig, terms: GameTerms, user: Account) -> bool:
    """Whether an engine plays these terms' variant, with whichever colour we get."""
    opponent = Player(id=user.id, title=user.title, rating=user.rating(terms.variant, terms.speed))
    base = against(opponent)._replace(
        speed=terms.speed, clock=terms.clock, variant=terms.variant, mode=terms.mode
    )
    games = (base._replace(color=color) for color in COLORS)
    return all(terms.variant in playable_variants(config.for_game(game), game) for game in games)


def undeclared_variants(config: LiveConfig) -> list[str]:
    """Warn of the listed variants that no engine plays."""
    current, assets = config.current, config.assets
    if not all(each.program for each in (assets, *assets.by_rules.values())):
        return []
    playable = {variant for each in config.declarations.values() for variant in each.variants}
    names = " or ".join(dict.fromkeys(each.name for each in config.declarations.values()))
    missing = [variant for variant in current.every_listed("variants") if variant not in playable]
    verb = "is" if len(missing) == 1 else "are"
    warning = f"challenge.variants lists {', '.join(missing)}, which {verb} not declared by {names}"
    return [warning] if missing else []


def lack_of_engine(settings: GameSettings, variant: str) -> str:
    if declaration := settings.declaration:
        return f"{declaration.name} does not declare {variant}"
    return f"Zeitnot does not know the variant {variant}"
