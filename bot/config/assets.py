"""Opens the files that the settings name: a network, weights, books and tablebases."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeVar, cast

import engine
from bot.config.engine import BOOK_VARIANTS, EngineSettings, Evaluation, PolyglotSettings
from bot.config.section import KeyPath
from engine import Book, Engine, Network, Tablebases, Weights

T = TypeVar("T")

OnFinding = Callable[[KeyPath, str], None]


@dataclass(frozen=True)
class Assets:
    evaluation: Evaluation = "network"
    network: Network | None = None
    weights: Weights | None = None
    tablebases: Tablebases | None = None
    books: Mapping[str, Sequence[Book]] = field(default_factory=dict)  # by variant

    def makes_same_engine(self, other: "Assets") -> bool:
        return replace(self, books={}) == replace(other, books={})

    def make_engine(self, hash_mb: int, threads: int) -> Engine:
        return Engine(
            hash_mb,
            threads,
            evaluation=self.evaluation,
            network=self.network,
            weights=self.weights,
            tablebases=self.tablebases,
        )


def open_assets(settings: EngineSettings, fault: OnFinding, warn: OnFinding) -> Assets:
    """A bad book or tablebase is a warning. A bad network or weights file is a fault."""
    return Assets(
        settings.plays_by,
        _load(Network.load, settings.network, "network", fault),
        _load(Weights.load, settings.weights, "weights", fault),
        _tablebases(settings, warn),
        _books(settings.polyglot, warn),
    )


def _load(load: Callable[[Path], T], path: Path | None, key: str, fault: OnFinding) -> T | None:
    try:
        return load(path) if path else None
    except engine.InputError as error:
        fault(("engine", key), str(error))
        return None


def _tablebases(settings: EngineSettings, warn: OnFinding) -> Tablebases | None:
    syzygy = settings.lichess_bot_tbs.syzygy
    own_paths = syzygy.paths if syzygy.enabled else ()
    if not (folders := dict.fromkeys([*own_paths, *settings.uci_options.syzygypath])):
        return None
    if syzygy.enabled:
        quality = cast(Literal["best", "suggest"], syzygy.move_quality)
        tablebases = Tablebases(folders, max_pieces=syzygy.max_pieces, move_quality=quality)
    else:
        tablebases = Tablebases(folders)
    key = ("lichess_bot_tbs", "syzygy", "paths") if own_paths else ("uci_options", "syzygypath")
    for notice in tablebases.notices:
        warn(("engine", *key), notice)
    return tablebases


def _books(settings: PolyglotSettings, warn: OnFinding) -> dict[str, list[Book]]:
    books: dict[str, list[Book]] = {variant: [] for variant in BOOK_VARIANTS}
    for variant in books if settings.enabled else ():
        for path in settings.book.get(variant, ()):
            try:
                books[variant].append(Book(path))
            except engine.InputError as error:
                warn(("engine", "polyglot", "book"), f"{error}; playing without it")
    return books
