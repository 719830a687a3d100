"""The options that an engine is given: the sections `uci_options` and `xboard_options`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, ConfigDict

import engine
from bot.config.section import Remark, Section, setting
from bot.config.values import Paths

# python-chess sets these for each game or move.
MANAGED_OPTIONS = ("multipv", "ponder", "uci_chess960", "uci_variant")
# People weaken an engine with these.
WEAKENING_OPTIONS = ("level", "skill level", "uci_elo", "uci_limitstrength")
NOT_FOR_BUILTIN = "to the built-in engine; engine.level and engine.rating set its strength"

Folders = Annotated[
    Paths, BeforeValidator(lambda text: text.split(os.pathsep) if isinstance(text, str) else text)
]


def whole_number(text: object) -> int | None:
    is_number = isinstance(text, str) and text.isascii() and text.isdigit() and len(text) < 19
    return int(str(text)) if is_number else None


def truth_of(text: object) -> bool | None:
    words = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
    return {**words, "1": True, "0": False}.get(str(text).casefold())


class EngineOptions(Section):
    """Any key that is not a field is an option of the engine, and is kept as it was typed."""

    model_config = ConfigDict(extra="allow")

    go_commands: Any = None

    external_keys = ("*",)
    go_keys: ClassVar[tuple[str, ...]] = ()

    @property
    def options(self) -> dict[str, Any]:
        return self.model_extra or {}

    @property
    def go_limits(self) -> dict[str, int]:
        typed = self.go_commands if isinstance(self.go_commands, dict) else {}
        numbers = {key.casefold(): whole_number(value) for key, value in typed.items()}
        return {key: number for key in self.go_keys if (number := numbers.get(key))}

    @property
    def weakening(self) -> list[str]:
        """The keys that are given, of those with which people weaken an engine."""
        return [key for key in self.given if key.casefold() in (*WEAKENING_OPTIONS, "go_commands")]

    def option(self, name: str) -> Any:
        return next((value for key, value in self.options.items() if key.casefold() == name), None)

    def to_send(self) -> dict[str, str]:
        """XBoard's `egtpath` holds a mapping, each key of which names an option."""
        sent: dict[str, str] = {}
        for name, value in self.options.items():
            if isinstance(value, dict):
                sent |= {f"{name} {key}": str(inner) for key, inner in value.items()}
            elif name.casefold() not in MANAGED_OPTIONS:
                sent[name] = str(value)
        return sent

    def unsent(self) -> Iterator[str]:
        for name in self.options:
            if name.casefold() in MANAGED_OPTIONS:
                fix = "; set engine.ponder" if name.casefold() == "ponder" else ""
                yield f"{name} is set by the bot, so this value is not sent{fix}"

    def caveats(self) -> Iterator[Remark]:
        """These are not faults, because a file with any `go_commands` at all has always loaded."""
        typed = self.go_commands
        for key in typed if isinstance(typed, dict) else filter(None, [typed]):
            if str(key).casefold() not in self.go_limits:
                fix = f"it takes {', '.join(self.go_keys)}, with a whole number above 0"
                yield "go_commands", f"{key} is ignored; {fix}"


class UciOptions(EngineOptions):
    """An external engine gets these and any other key as its options. The built-in engine takes
    [three more](engines.md#when-the-built-in-engine-plays). For it, `Hash` and `Threads` are scaled
    down, with a warning, if all games together would need more than half the memory or more than
    the cores.
    """

    hash: int = setting(32, "Megabytes of hash table for each game.", ge=1)
    threads: int = setting(1, "Search threads for each game.", ge=1)
    syzygypath: Folders = setting((), "Folders of Syzygy tablebases, separated by colons.")
    go_commands: Any = setting(
        None, "`depth`, `nodes` and `movetime` in milliseconds, which end a search early."
    )

    go_keys = ("depth", "nodes", "movetime")

    @property
    def level(self) -> int | None:
        level = whole_number(self.option("level"))
        return level if level and level <= engine.FULL_STRENGTH else None

    @property
    def rating(self) -> int | None:
        """This is `UCI_Elo` if it is switched on, or else the nearest rating that we imitate."""
        rating = whole_number(self.option("uci_elo"))
        if rating is None or not truth_of(self.option("uci_limitstrength")):
            return None
        return min(max(rating, engine.RATINGS[0]), engine.RATINGS[-1])

    def unapplied(self, sets_strength: bool) -> Iterator[str]:
        """Remark on each weakening option that the built-in engine does not take as written."""
        elo, is_limited = self.option("uci_elo"), truth_of(self.option("uci_limitstrength"))
        is_fine = {
            "go_commands": True,
            "level": sets_strength and self.level and not self.rating,
            "uci_elo": sets_strength and self.rating,
            "uci_limitstrength": elo or not is_limited,
        }
        for name in self.weakening:
            if not is_fine.get(name.casefold()):
                yield f"{name} does not apply {NOT_FOR_BUILTIN}"
        if is_fine["uci_elo"] and self.rating != whole_number(elo):
            yield f"for UCI_Elo, the built-in engine's nearest is {self.rating}"

    def to_send(self) -> dict[str, str]:
        """Our defaults are not sent, and a folder must not depend on the engine's directory."""
        folders = os.pathsep.join(str(Path.absolute(folder)) for folder in self.syzygypath)
        own = {"Hash": str(self.hash), "Threads": str(self.threads), "SyzygyPath": folders}
        given = {name: value for name, value in own.items() if name.lower() in self.given}
        return given | super().to_send()


class XBoardOptions(EngineOptions):
    """An XBoard engine gets any key as its option, such as `memory`, `cores` and `egtpath`."""

    go_commands: Any = setting(None, "`depth`, which ends a search early.")

    go_keys = ("depth",)
