"""Searches one game's positions with the built-in engine, which is borrowed, on a leased core."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass

import chess
import structlog

from bot.client.lag import LagMeter
from bot.common.clock import Clock
from bot.engines.builtin import BuiltinEngine
from bot.engines.interface import SearchJob
from bot.engines.pool import EnginePool
from bot.engines.scheduler import NEVER_DUE, CoreLease
from bot.game.search_progress import PositionSearches, SearchOptions
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.policy.timing import (
    PONDERED_ENOUGH,
    Allowance,
    allow_time,
    fixed_time,
    share_of,
    with_go_limits,
)

# The game waits this long past a search's hard limit, and then moves without it.
OVERDUE_S = 1.0
OVERDUE_STEPS = 10
# A pause of the process can use up a search's time, which then gets this much more.
AFTER_PAUSE_MS = 100
LONGEST_PONDER_MS = 600_000


@dataclass(eq=False)
class BuiltinSearch:
    """It borrows an engine for its first search, and keeps that until `release_engine`."""

    game: Game
    config: GameConfig
    clock: Clock
    lag: LagMeter
    pool: EnginePool

    def __post_init__(self) -> None:
        self._log = structlog.get_logger(game=self.game.id)
        self._engine: BuiltinEngine | None = None
        self._pondered: PositionSearches | None = None

    async def search(self, searches: PositionSearches) -> None:
        """Add to `searches`. A failure is logged, and leaves what had been found until then."""
        move_clock = self.game.move_clock(self.clock.now())
        allowance = allow_time(move_clock, self.lag.estimate_ms, self.config.current)
        pondered_ms = self._take_over_from_pondering(searches)
        if not searches.deepest or pondered_ms < PONDERED_ENOUGH * allowance.soft_ms:
            await self._catch_failure(searches, self._search_until_due(searches, allowance))

    async def ponder(self, board: chess.Board) -> None:
        """Search this position whenever no other search wants the core."""
        self._pondered = PositionSearches(board, SearchOptions())
        await self._catch_failure(self._pondered, self._search_when_idle(self._pondered))

    def release_engine(self) -> None:
        if self._engine:
            self.pool.give_back(self._engine)
            self._engine = None

    def _take_over_from_pondering(self, searches: PositionSearches) -> float:
        """On a ponder hit, keep what pondering found, and return its time in milliseconds."""
        pondered, self._pondered = self._pondered, None
        if not pondered or pondered.options != searches.options:
            return 0
        if pondered.board.move_stack != searches.board.move_stack:
            return 0
        searches.each += pondered.each
        return pondered.spent_ms(self.clock.now())

    async def _catch_failure(self, searches: PositionSearches, searching: Awaitable[None]) -> None:
        try:
            await searching
        except Exception:
            self._log.exception("the search failed", fen=searches.board.fen())
            self.release_engine()

    async def _search_until_due(self, searches: PositionSearches, allowance: Allowance) -> None:
        """A preempted search starts again, and its transposition table soon takes it as deep."""
        asked_at = self.clock.now()
        due_at = asked_at + allowance.soft_ms / 1000
        while not self._has_crashed(searches.board):
            async with self.pool.cores.lease(due_at) as lease:
                waited_ms = (self.clock.now() - asked_at) * 1000
                share = share_of(allowance, lease.share, waited_ms)
                paused_if_after = self.clock.now() + share.hard_ms / 1000 + OVERDUE_S
                await self._search(searches, share, lease)
                if self.clock.now() > paused_if_after:
                    again = fixed_time(min(share.soft_ms, AFTER_PAUSE_MS))
                    await self._search(searches, again, lease)
            if not lease.preempted.is_set() or self.clock.now() >= due_at - 1e-6:
                return

    async def _search_when_idle(self, searches: PositionSearches) -> None:
        while not self._has_crashed(searches.board):
            async with self.pool.cores.lease(NEVER_DUE) as lease:
                await self._search(searches, fixed_time(LONGEST_PONDER_MS), lease)
            if not lease.preempted.is_set():
                searches.searched_s = math.inf  # There is no more to be found.
                return

    def _has_crashed(self, board: chess.Board) -> bool:
        if (crashed := self.pool.crashed_positions) and board.epd() in crashed:
            self._log.warning("this position crashed the engine before", fen=board.fen())
            return True
        return False

    async def _search(
        self, searches: PositionSearches, allowance: Allowance, lease: CoreLease
    ) -> None:
        config, assets = self.config.current, self.config.assets
        if self._engine and not self.pool.suits(self._engine, config, assets):
            self.release_engine()
        self._engine = self._engine or self.pool.borrow(config, assets)
        limits = searches.options.applied_to(allowance.limits)
        if not config.engine.external:
            limits = with_go_limits(limits, config.engine.options.go_limits)
        hard_s = allowance.hard_ms / 1000
        # The engine gets a board of its own, since it may move on it while the loop reads ours.
        board, due_at = searches.board.copy(), self.clock.now() + hard_s
        job = SearchJob(self.game.id, board, limits, due_at, lease.preempted)
        async with _timeout_when_overdue(hard_s):
            await searches.run(self._engine, job, self.clock)


@asynccontextmanager
async def _timeout_when_overdue(hard_s: float) -> AsyncIterator[None]:
    """The time past the limit is counted in steps, so that a pause of the process uses only one."""

    async def count_down() -> None:
        await asyncio.sleep(hard_s)
        for _ in range(OVERDUE_STEPS):
            await asyncio.sleep(OVERDUE_S / OVERDUE_STEPS)
        timeout.reschedule(-math.inf)

    async with asyncio.timeout(None) as timeout:
        counting = asyncio.create_task(count_down())
        try:
            yield
        finally:
            counting.cancel()
