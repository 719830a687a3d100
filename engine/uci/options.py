"""The options that `setoption` changes."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from engine.book import Book
from engine.errors import InputError
from engine.eval.network import Network
from engine.eval.selection import Evaluation
from engine.eval.weights import Weights
from engine.facade import MAX_HASH_MB, MAX_THREADS, Engine
from engine.levels import FULL_STRENGTH, RATINGS
from engine.limits import MAX_CONTEMPT_CP, MAX_LINES, Limits
from engine.tablebases import Tablebases
from engine.variants import VARIANTS

EMPTY = "<empty>"
# This option is a button, and so has no field in `Settings`.
CLEAR_HASH = "Clear Hash"
# Changing one of these needs a new engine. Any other option keeps the transposition table.
ENGINE_FIELDS = ("hash_mb", "threads", "evaluation", "weights_file", "network_file", "syzygy_path")
BOOK_FIELDS = ("uses_book", "book_file", "variant")


@dataclass(frozen=True)
class Option:
    name: str
    # The field of `Settings` that it sets.
    field: str
    bounds: tuple[int, int] = (0, 0)
    choices: tuple[str, ...] = ()


OPTIONS = (
    Option("Hash", "hash_mb", (1, MAX_HASH_MB)),
    Option("Threads", "threads", (1, MAX_THREADS)),
    Option("MultiPV", "lines", (1, MAX_LINES)),
    Option("Ponder", "ponder"),
    Option("Level", "level", (1, FULL_STRENGTH)),
    Option("UCI_LimitStrength", "limits_strength"),
    Option("UCI_Elo", "rating", (RATINGS[0], RATINGS[-1])),
    Option("UCI_ShowWDL", "shows_wdl"),
    Option("Contempt", "contempt_cp", (0, MAX_CONTEMPT_CP)),
    Option("OwnBook", "uses_book"),
    Option("BookFile", "book_file"),
    Option("SyzygyPath", "syzygy_path"),
    Option("Move Overhead", "overhead_ms", (0, 10_000)),
    Option("UCI_Chess960", "chess960"),
    Option("UCI_Variant", "variant", choices=tuple(VARIANTS)),
    Option("Evaluation", "evaluation", choices=("auto", "network", "classical")),
    Option("WeightsFile", "weights_file"),
    Option("NetworkFile", "network_file"),
)


@dataclass(frozen=True)
class Settings:
    hash_mb: int = 32
    threads: int = 1
    overhead_ms: int = 10
    chess960: bool = False
    variant: str = "chess"
    evaluation: Evaluation | Literal["auto"] = "auto"
    weights_file: str = ""
    network_file: str = ""
    lines: int = 1
    # GUIs look for this option before they send `go ponder`, which works either way.
    ponder: bool = False
    level: int = FULL_STRENGTH
    limits_strength: bool = False
    rating: int = 1500
    shows_wdl: bool = False
    contempt_cp: int = Limits.contempt_cp
    uses_book: bool = False
    # Empty for the book that Zeitnot ships.
    book_file: str = ""
    syzygy_path: str = ""

    def new_engine(self, warn: Callable[[str], None]) -> Engine:
        tablebases = Tablebases(self.syzygy_path) if self.syzygy_path else None
        if tablebases:
            tablebases.on_warning = warn
            for notice in tablebases.notices:
                warn(notice)
        return Engine(
            self.hash_mb,
            self.threads,
            evaluation=None if self.evaluation == "auto" else self.evaluation,
            weights=Weights.load(self.weights_file) if self.weights_file else None,
            network=Network.load(self.network_file) if self.network_file else None,
            tablebases=tablebases,
        )

    def needs_other_engine_than(self, old: Self) -> bool:
        return any(getattr(self, field) != getattr(old, field) for field in ENGINE_FIELDS)

    def needs_other_book_than(self, old: Self) -> bool:
        return any(getattr(self, field) != getattr(old, field) for field in BOOK_FIELDS)

    def open_book(self) -> Book | None:
        """The shipped book is for standard chess only."""
        has_book = self.book_file or self.variant == "chess"
        return Book(self.book_file) if self.uses_book and has_book else None

    def changed_by(self, arguments: str) -> Self:
        """Apply `name NAME value VALUE`."""
        name, value = _name_and_value(arguments)
        for option in OPTIONS:
            if _is_named(option.name, name):
                change: dict[str, Any] = {option.field: _parse(option, value)}
                return replace(self, **change)
        raise InputError(f"no such option: {name[:40]!r}")


def presses_clear_hash(arguments: str) -> bool:
    return _is_named(CLEAR_HASH, _name_and_value(arguments)[0])


def _name_and_value(arguments: str) -> tuple[str, str]:
    head, *rest = re.split(r"\svalue(?:\s|$)", arguments, maxsplit=1)
    return re.sub(r"(?i)^name", "", head).strip(), "".join(rest).strip()


def _is_named(option_name: str, typed: str) -> bool:
    return "".join(option_name.lower().split()) == "".join(typed.lower().split())


def option_lines() -> list[str]:
    return [*map(_describe, OPTIONS), f"option name {CLEAR_HASH} type button"]


def _describe(option: Option) -> str:
    match getattr(Settings, option.field):
        case bool(default):
            kind = f"check default {str(default).lower()}"
        case str(default) if option.choices:
            kind = " var ".join([f"combo default {default}", *option.choices])
        case str(default):
            kind = f"string default {default or EMPTY}"
        case default:
            kind = f"spin default {default} min {option.bounds[0]} max {option.bounds[1]}"
    return f"option name {option.name} type {kind}"


def _parse(option: Option, value: str) -> object:
    match getattr(Settings, option.field):
        case bool():
            if value.lower() in ("true", "false"):
                return value.lower() == "true"
            expected = "true or false"
        case str() if option.choices:
            if value.lower() in option.choices:
                return value.lower()
            expected = f"one of {', '.join(option.choices)}"
        case str():
            return "" if value == EMPTY else value.strip('"')
        case _:
            lowest, highest = option.bounds
            if re.fullmatch(r"-?[0-9]{1,12}", value) and lowest <= int(value) <= highest:
                return int(value)
            expected = f"a whole number from {lowest} to {highest}"
    raise InputError(f"{option.name} must be {expected}, not {value[:40]!r}")
