"""What a rule can ask about a game, and how to find every combination of rules that can occur."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import AfterValidator

from bot.config.section import Remark, Section, setting
from bot.config.values import (
    Mode,
    OneOrMore,
    TimeControl,
    Users,
    Variant,
    one_of,
    speed_of_time_control,
)
from bot.lichess.limits import SPEEDS
from bot.lichess.variants import VARIANTS

MOST_COMBINATIONS = 1000


class Pairing(NamedTuple):
    """A game, or a challenge to one. None is unknown, and meets no condition."""

    opponent: str = "human"  # or "bot"
    name: str | None = None  # an id
    rating: int | None = None
    speed: str = "blitz"
    clock: str | None = None  # as in "3+2"
    variant: str = "standard"
    color: str = "white"  # ours
    mode: str = "casual"
    arena: bool = False


class Conditions(Section):
    """All that are given must hold. Where a list is given, any of its values will do."""

    opponent: Annotated[str, one_of("human", "bot")] | None = setting(
        None, "`human` or `bot`. Lichess's own AI counts as a bot."
    )
    name: Annotated[Users, AfterValidator(frozenset)] | None = setting(None, "Users.")
    min_rating: int | None = setting(
        None, "The opponent's least rating in this kind of game.", ge=0
    )
    max_rating: int | None = setting(
        None, "The highest. Somebody with no rating meets neither.", ge=0
    )
    speed: Annotated[tuple[TimeControl, ...], OneOrMore] | None = setting(
        None, "Speeds such as `blitz`, and exact clocks such as `3+2`."
    )
    variant: Annotated[tuple[Variant, ...], OneOrMore] | None = setting(None, "Variants.")
    color: Annotated[str, one_of("white", "black")] | None = setting(None, "The bot's.")
    mode: Mode | None = setting(None, "`casual` or `rated`.")
    arena: bool | None = setting(None, "Whether the game is in an arena.")

    is_strict = True
    mistaken_keys: ClassVar[Mapping[str, str | None]] = {
        **dict.fromkeys(("clock", "time_control", "time_controls"), "speed"),
        **dict.fromkeys(("user", "users", "opponents"), "name"),
        "rated": "mode",
        "rating": "min_rating",
        "tournament": "arena",
    }

    @property
    def shown(self) -> dict[str, Any]:
        return self.given

    def conflicts(self) -> Iterator[Remark]:
        if self.min_rating is not None and self.max_rating is not None:
            yield from self._swapped("min_rating", "max_rating")

    def hold_for(self, game: Pairing) -> bool:
        return all(self.admits(aspect, game) for aspect in _ASPECTS)

    def admits(self, aspect: str, game: Pairing) -> bool:
        if aspect == "rating":
            least, most, rating = self.min_rating, self.max_rating, game.rating
            if rating is None:
                return least is None and most is None
            return (least is None or least <= rating) and (most is None or rating <= most)
        wanted, actual = getattr(self, aspect), getattr(game, aspect)
        if isinstance(wanted, tuple | frozenset):
            return actual in wanted or (aspect == "speed" and game.clock in wanted)
        return wanted is None or wanted == actual


_ASPECTS = ("opponent", "name", "rating", "speed", "variant", "color", "mode", "arena")


class TooManyCombinationsError(Exception):
    pass


def example_games(conditions: Sequence[Conditions]) -> list[Pairing]:
    """Return one game for each set of these conditions that can hold together, with no others."""
    examples = {frozenset(range(len(conditions))): Pairing()}
    for aspect in _ASPECTS:
        choices: dict[frozenset[int], dict[str, Any]] = {}
        for choice in _choices(aspect, conditions):
            game = Pairing(**choice)
            holding = (i for i, each in enumerate(conditions) if each.admits(aspect, game))
            choices.setdefault(frozenset(holding), choice)
        examples = {
            so_far & holding: example._replace(**choice)
            for so_far, example in examples.items()
            for holding, choice in choices.items()
        }
        if max(len(choices), len(examples)) > MOST_COMBINATIONS:
            raise TooManyCombinationsError
    return list(examples.values())


def _choices(aspect: str, conditions: Sequence[Conditions]) -> list[dict[str, Any]]:
    """Return enough values of one aspect to meet the conditions in every way that is possible."""
    if aspect == "speed":
        named = sorted({speed for each in conditions for speed in each.speed or ()} - {*SPEEDS})
        clocks = [{"speed": speed_of_time_control(clock), "clock": clock} for clock in named]
        return [*({"speed": speed} for speed in SPEEDS), *clocks]
    values: Sequence[object] = {
        "opponent": ("human", "bot"),
        "variant": tuple(VARIANTS),
        "color": ("white", "black"),
        "mode": ("casual", "rated"),
        "arena": (False, True),
    }.get(aspect, ())
    if aspect == "name":
        values = [None, *sorted({name for each in conditions for name in each.name or ()})]
    if aspect == "rating":
        bounds = {bound or 0 for each in conditions for bound in (each.min_rating, each.max_rating)}
        values = [None, *(bound + step for bound in sorted(bounds) for step in (0, 1))]
    return [{aspect: value} for value in values]
