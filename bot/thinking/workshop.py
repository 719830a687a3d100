"""What all games share for thinking."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import chess

import engine
from bot.clock import Clock
from bot.config import Equipment
from bot.policy.capacity import Capacity
from bot.thinking.bookshelf import Bookshelf
from bot.thinking.pool import EnginePool
from bot.thinking.processor import Processor
from bot.thinking.searcher import Searcher

if TYPE_CHECKING:
    from engine import Explanation

MakeSearcher = Callable[[Capacity, Equipment], Searcher]


def real_searcher(capacity: Capacity, equipment: Equipment) -> Searcher:
    return Searcher(equipment.make_engine(capacity.hash_mb, capacity.threads))


class Workshop:
    def __init__(
        self, make_searcher: MakeSearcher, crashed_positions: frozenset[str], clock: Clock
    ) -> None:
        """Call `fit` before anything else."""
        self._make_searcher = make_searcher
        self.crashed_positions = crashed_positions  # as EPD
        self.equipment = Equipment()
        self.engines = EnginePool(partial(make_searcher, Capacity(1, 1, 1), self.equipment))
        self.processor = Processor(1, clock)
        self.correspondence_lane = Processor(1, clock)  # One such game thinks at a time.
        self.bookshelf = Bookshelf()
        self._capacity: Capacity | None = None
        self._explainer: engine.Engine

    def fit(self, capacity: Capacity, equipment: Equipment) -> None:
        """The engines and their hash tables are kept if the new ones would be the same."""
        if capacity != self._capacity or not equipment.makes_same_engine(self.equipment):
            # The first engine loads the network, which takes too long to leave to the first game.
            # This one answers on the event loop, which must not wait for a table on disk.
            self._explainer = replace(equipment, tablebases=None).make_engine(hash_mb=1, threads=1)
            self.engines.renew(partial(self._make_searcher, capacity, equipment))
        self._capacity, self.equipment = capacity, equipment
        self.processor.resize(capacity.searches)

    def explain(self, board: chess.Board) -> "Explanation":
        """Takes under a millisecond. Raises `PositionError` for an impossible position."""
        return self._explainer.explain(board, search=False)

    def close(self) -> None:
        self.engines.close()
        self.bookshelf.close()
