"""Matches the options in the config with those that an engine declares."""

from collections.abc import Iterable, Mapping

from chess.engine import ConfigValue, EngineError, Option

from bot.common.text import printable
from bot.config.engine_options import truth_of

# python-chess lists these among every XBoard engine's options, and sets them for each game.
_OPPONENTS = ("computer", "name", "engine_rating", "opponent_rating")


class OptionError(Exception):
    pass


def match_options(
    typed: Iterable[tuple[str, str]], declared: Mapping[str, Option]
) -> dict[str, ConfigValue]:
    """Return the values by the engine's own names. Raise `OptionError` with all that do not fit."""
    options = {name.casefold(): option for name, option in declared.items()}
    values, lacking, faults = {}, [], []
    for name, text in typed:
        if not (option := options.get(name.casefold())):
            lacking.append(name)
            continue
        try:
            values[option.name] = _value_for(option, text)
        except EngineError as error:
            faults.append(f"refuses an option: {error}")
    if lacking:
        has = [
            name for name, o in declared.items() if not o.is_managed() and name not in _OPPONENTS
        ]
        faults.append(f"has no option {', '.join(lacking)}; it has {', '.join(has) or 'none'}")
    if faults:
        raise OptionError(printable(", and ".join(faults)))
    return values


def _value_for(option: Option, text: str) -> ConfigValue:
    """python-chess would take any text but `false` for true."""
    if option.type != "check":
        spellings = {choice.casefold(): choice for choice in option.var or ()}
        return option.parse(spellings.get(text.casefold(), text))
    if (truth := truth_of(text)) is None:
        raise EngineError(f"expected true or false for {option.name!r}, got: {text!r}")
    return truth
