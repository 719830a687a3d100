"""The engines that games borrow, and the cores that those engines search on."""

from collections.abc import Callable
from dataclasses import replace
from weakref import WeakSet

import chess

from bot.common.clock import Clock
from bot.config import Assets
from bot.engines.interface import ChessEngine
from bot.engines.scheduler import CoreScheduler
from bot.policy.capacity import Capacity
from engine import Engine, Explanation

# A healthy search ends within a millisecond of its limit, or of being told to stop.
STUCK_AFTER_S = 5.0

MakeEngine = Callable[[Capacity, Assets], ChessEngine]


class EnginePool:
    """The pool grows to the most games that have run at once. Call `configure` before using it."""

    _assets: Assets
    _explainer: Engine

    def __init__(
        self, make_engine: MakeEngine, crashed_positions: frozenset[str], clock: Clock
    ) -> None:
        self.crashed_positions = crashed_positions  # as EPD
        self.cores = CoreScheduler(1, clock)
        # Correspondence games take turns at one engine, so they lease this before a core.
        self.correspondence_turn = CoreScheduler(1, clock)
        self._make_engine = make_engine
        self._capacity: Capacity | None = None
        self._all: list[ChessEngine] = []
        self._idle: list[ChessEngine] = []
        self._outdated: set[ChessEngine] = set()
        # The thread of a stuck search keeps its engine alive, and so in this set.
        self._dropped: WeakSet[ChessEngine] = WeakSet()

    def configure(self, capacity: Capacity, assets: Assets) -> None:
        """Renew the engines if new ones would differ. One on loan is dropped on its return."""
        if capacity != self._capacity or not assets.makes_same_engine(self._assets):
            # This also loads the network, which takes too long to leave to the first game. It has
            # no tablebases, because it runs on the event loop, which must not wait for the disk.
            self._explainer = replace(assets, tablebases=None).make_engine(hash_mb=1, threads=1)
            self._outdated = set(self._all)
            while self._idle:
                self.give_back(self._idle.pop())
        self._capacity, self._assets = capacity, assets
        self.cores.resize(capacity.searches)

    def explain(self, board: chess.Board) -> Explanation:
        """This takes under a millisecond, and raises `PositionError` for an impossible position."""
        return self._explainer.explain(board, search=False)

    def is_outdated(self, engine: ChessEngine) -> bool:
        return engine in self._outdated

    def borrow(self) -> ChessEngine:
        for engine in reversed(self._idle):
            if engine.running is None:
                self._idle.remove(engine)
                return engine
        assert self._capacity is not None
        self._all.append(self._make_engine(self._capacity, self._assets))
        return self._all[-1]

    def give_back(self, engine: ChessEngine) -> None:
        if engine in self._outdated:
            self._outdated.remove(engine)
            self._all.remove(engine)
            self._dropped.add(engine)
            engine.close()
        else:
            engine.new_game()
            self._idle.append(engine)

    def stuck_games(self, now: float) -> tuple[str, ...]:
        searches = filter(None, (engine.running for engine in (*self._all, *self._dropped)))
        return tuple(search.game_id for search in searches if now > search.due_at + STUCK_AFTER_S)

    def close(self) -> None:
        for engine in self._all:
            engine.close()
