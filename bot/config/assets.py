"""Opens the files that the settings name: a network, weights, books, tablebases and an engine."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar, cast

import engine
from bot.config.books import BOOK_VARIANTS, PolyglotSettings
from bot.config.engine import EngineSettings, Evaluation
from bot.config.program import Program, find_program
from bot.config.section import OnFinding
from bot.lichess.variants import Variant
from engine import Book, Engine, Network, Tablebases, Weights

T = TypeVar("T")


@dataclass(frozen=True)
class Assets:
    """Two are equal if they make the same built-in engine."""

    evaluation: Evaluation = "network"
    network: Network | None = None
    weights: Weights | None = None
    tablebases: Tablebases | None = None
    books: Mapping[str, Sequence[Book]] = field(default_factory=dict, compare=False)  # by variant
    program: Program | None = field(default=None, compare=False)
    # These are for each combination of the rules that change `engine`, by those rules' indexes.
    by_rules: Mapping[tuple[int, ...], "Assets"] = field(default_factory=dict, compare=False)

    @property
    def programs(self) -> list[Program]:
        every = (assets.program for assets in (self, *self.by_rules.values()))
        return list(dict.fromkeys(filter(None, every)))

    def without_rules(self) -> "Assets":
        return replace(self, by_rules={})

    def label_in(self, variant: Variant) -> str:
        """What the records call the built-in engine."""
        name, network = f"Zeitnot {engine.__version__}", self.network
        if variant.has_usual_rules and self.evaluation == "classical":
            return f"{name} classical"
        if network and network.variant == variant.board.uci_variant:
            return f"{name} #{f'{network.checksum:08x}'[:6]}"
        return name

    def make_engine(self, hash_mb: int, threads: int) -> Engine:
        return Engine(
            hash_mb,
            threads,
            evaluation=self.evaluation,
            network=self.network,
            weights=self.weights,
            tablebases=self.tablebases,
        )


class AssetOpener:
    """It opens each file once, however many rules name it. `folder` is the config's."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._network, self._weights = cache(Network.load), cache(Weights.load)
        self._book, self._tables = cache(Book), cache(Tablebases)

    def open(self, settings: EngineSettings, fault: OnFinding, warn: OnFinding) -> Assets:
        """A bad book or tablebase is a warning. Any other bad file is a fault."""
        return Assets(
            settings.plays_by,
            _load(self._network, settings.network, "network", fault),
            _load(self._weights, settings.weights, "weights", fault),
            self._tablebases(settings, warn),
            self._books(settings.polyglot, warn),
            find_program(settings, self._folder, fault),
        )

    def _tablebases(self, settings: EngineSettings, warn: OnFinding) -> Tablebases | None:
        syzygy = settings.lichess_bot_tbs.syzygy
        own_paths = syzygy.paths if syzygy.enabled else ()
        if not (folders := tuple(dict.fromkeys([*own_paths, *settings.uci_options.syzygypath]))):
            return None
        if syzygy.enabled:
            quality = cast(Literal["best", "suggest"], syzygy.move_quality)
            tablebases = self._tables(folders, max_pieces=syzygy.max_pieces, move_quality=quality)
        else:
            tablebases = self._tables(folders)
        key = ("lichess_bot_tbs", "syzygy", "paths") if own_paths else ("uci_options", "syzygypath")
        for notice in tablebases.notices:
            warn(("engine", *key), notice)
        return tablebases

    def _books(self, settings: PolyglotSettings, warn: OnFinding) -> dict[str, list[Book]]:
        books: dict[str, list[Book]] = {variant: [] for variant in BOOK_VARIANTS}
        for variant in books if settings.enabled else ():
            for path in settings.book.get(variant, ()):
                try:
                    books[variant].append(self._book(path))
                except engine.InputError as error:
                    warn(("engine", "polyglot", "book"), f"{error}; playing without it")
        return books


def _load(load: Callable[[Path], T], path: Path | None, key: str, fault: OnFinding) -> T | None:
    try:
        return load(path) if path else None
    except engine.InputError as error:
        fault(("engine", key), str(error))
        return None
