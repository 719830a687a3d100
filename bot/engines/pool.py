"""The built-in engines that games borrow, and the cores that all engines search on."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import chess

from bot.common.clock import Clock
from bot.config import Assets, Config
from bot.engines.builtin import BuiltinEngine
from bot.engines.scheduler import CoreScheduler
from bot.policy.capacity import Capacity, Machine, fit_capacity
from engine import Engine, Explanation

# A healthy search ends within a millisecond of its limit, or of being told to stop.
STUCK_AFTER_S = 5.0

MakeEngine = Callable[[Capacity, Assets], BuiltinEngine]


class EnginePool:
    """The pool grows to the most games that have run at once. Call `configure` before using it."""

    _explainer: Engine

    def __init__(
        self,
        make_engine: MakeEngine,
        machine: Machine,
        crashed_positions: frozenset[str],
        clock: Clock,
    ) -> None:
        self.crashed_positions = crashed_positions  # as EPD
        self.cores = CoreScheduler(1, clock)
        # Correspondence games take turns at one engine, so they lease this before a core.
        self.correspondence_turn = CoreScheduler(1, clock)
        self._make_engine = make_engine
        self._machine = machine
        self._idle: list[BuiltinEngine] = []
        # The thread of a stuck search keeps its engine alive, and so in here, even if closed.
        self._made_of: WeakKeyDictionary[BuiltinEngine, tuple[Capacity, Assets]] = (
            WeakKeyDictionary()
        )

    def configure(self, config: Config, assets: Assets) -> None:
        # This also loads the network, which takes too long to leave to the first game. It has no
        # tablebases, because it runs on the event loop, which must not wait for the disk.
        self._explainer = replace(assets, tablebases=None).make_engine(hash_mb=1, threads=1)
        self.cores.resize(fit_capacity(config, self._machine).searches)

    def explain(self, board: chess.Board) -> Explanation:
        """This takes under a millisecond, and raises `PositionError` for an impossible position."""
        return self._explainer.explain(board, search=False)

    def suits(self, engine: BuiltinEngine, config: Config, assets: Assets) -> bool:
        return self._made_of[engine] == (fit_capacity(config, self._machine), assets)

    def borrow(self, config: Config, assets: Assets) -> BuiltinEngine:
        """If no idle engine has these settings, a new one takes the place of the longest idle."""
        for engine in reversed(self._idle):
            if engine.running is None and self.suits(engine, config, assets):
                self._idle.remove(engine)
                return engine
        if self._idle:
            self._idle.pop(0).close()
        capacity = fit_capacity(config, self._machine)
        engine = self._make_engine(capacity, assets)
        self._made_of[engine] = capacity, assets
        return engine

    def give_back(self, engine: BuiltinEngine) -> None:
        engine.new_game()
        self._idle.append(engine)

    def stuck_games(self, now: float) -> tuple[str, ...]:
        searches = filter(None, (engine.running for engine in self._made_of))
        return tuple(search.game_id for search in searches if now > search.due_at + STUCK_AFTER_S)

    def close(self) -> None:
        for engine in self._made_of:
            engine.close()
