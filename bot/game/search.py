"""Searches for one game's moves, on a borrowed engine and a leased core."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import chess
import structlog

from bot.client.lag import LagMeter
from bot.common.clock import Clock
from bot.common.tasks import until_set
from bot.config import LiveConfig
from bot.engines.interface import ChessEngine, SearchJob
from bot.engines.pool import EnginePool
from bot.engines.scheduler import NEVER_DUE, CoreLease
from bot.game.search_progress import PositionSearches, Progress, SearchOptions
from bot.game.state import Game
from bot.model.reports import Choice, assess
from bot.policy.fallback import fallback_move
from bot.policy.timing import PONDERED_ENOUGH, Allowance, allow_time, fixed_time, share_of
from engine import SearchResult

# The game waits this long past a search's hard limit, and then moves without it.
OVERDUE_S = 1.0
OVERDUE_STEPS = 10
# A pause of the process can use up a search's time, which then gets this much more.
AFTER_PAUSE_MS = 100
LONGEST_PONDER_MS = 600_000

Moves = tuple[chess.Move, ...]


@dataclass(eq=False)
class GameSearch:
    """It borrows an engine for its first search, and keeps that until `release_engine`."""

    game: Game
    config: LiveConfig
    clock: Clock
    lag: LagMeter
    pool: EnginePool

    def __post_init__(self) -> None:
        self._log = structlog.get_logger(game=self.game.id)
        self._engine: ChessEngine | None = None
        self._pondered: PositionSearches | None = None
        # These are of the last position in which we searched for our move.
        self.latest: PositionSearches | None = None

    def current_result(self) -> SearchResult | None:
        """Return the latest result if the game is at its root, or one move along its line."""
        if not self.latest or not (found := self.latest.deepest):
            return None
        root = tuple(self.latest.board.move_stack)
        return found if self.game.moves in (root, (*root, found.move)) else None

    async def best_move(self, options: SearchOptions) -> Choice:
        """Return a legal move, even if the engine fails."""
        if self.game.has_clock:
            return await self._best_move_now(options)
        now = self.clock.now()
        deadline = now + self.game.move_clock(now).remaining_ms / 1000
        async with self._correspondence_turn(deadline):
            return await self._best_move_now(options)

    def line_to_ponder(self) -> Moves | None:
        """Return the game's moves and the reply that we expect, if that is worth pondering."""
        game, config, latest = self.game, self.config.current, self.latest
        is_wanted = config.engine.ponder if game.has_clock else config.correspondence.ponder
        if not is_wanted or game.our_turn or not latest or latest.options != SearchOptions():
            return None
        # Where a tablebase knows the result, there is nothing to gain.
        if not (found := latest.deepest) or not found.ponder or found.table_result is not None:
            return None
        is_current = (*latest.board.move_stack, found.move) == game.moves
        return (*game.moves, found.ponder) if is_current else None

    async def ponder(self, line: Moves) -> None:
        """Search the position after `line` whenever no other search wants the core."""
        board = self.game.board.copy()
        if not board.is_legal(line[-1]):
            return
        board.push(line[-1])
        if not any(board.legal_moves):
            return
        if self.game.has_clock:
            await self._ponder_now(board)
            return
        async with self._correspondence_turn(NEVER_DUE) as turn:
            await until_set(turn.preempted, self._ponder_now(board))

    def release_engine(self) -> None:
        if self._engine:
            self.pool.give_back(self._engine)
            self._engine = None

    @asynccontextmanager
    async def _correspondence_turn(self, deadline: float) -> AsyncIterator[CoreLease]:
        """Correspondence games queue by deadline, and keep no engine between their moves."""
        async with self.pool.correspondence_turn.lease(deadline) as turn:
            try:
                yield turn
            finally:
                self.release_engine()

    async def _best_move_now(self, options: SearchOptions) -> Choice:
        board, move_clock = self.game.board, self.game.move_clock(self.clock.now())
        allowance = allow_time(move_clock, self.lag.estimate_ms, self.config.current)
        searches = self.latest = PositionSearches(board.copy(), options)
        pondered_ms = self._take_over_from_pondering(searches)
        if not searches.deepest or pondered_ms < PONDERED_ENOUGH * allowance.soft_ms:
            await self._catch_failure(searches, self._search_until_due(searches, allowance))
        if (result := searches.deepest) and board.is_legal(result.move):
            choice = Choice(result.move, "search", assess(result), result)
        else:
            choice = Choice(
                next(iter(options.root_moves), None) or fallback_move(board), "fallback"
            )
        if options.wdl is None:
            return choice
        return replace(choice, assessment=replace(choice.assessment, table_result=options.wdl))

    async def _ponder_now(self, board: chess.Board) -> None:
        self._pondered = PositionSearches(board, SearchOptions())
        await self._catch_failure(self._pondered, self._search_when_idle(self._pondered))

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
        if self._engine and self.pool.is_outdated(self._engine):
            self.release_engine()
        self._engine = self._engine or self.pool.borrow()
        progress = Progress()
        searches.each.append(progress)
        limits = searches.options.applied_to(allowance.limits)
        now, hard_s = self.clock.now(), allowance.hard_ms / 1000
        # The engine gets a board of its own, since it may move on it while the loop reads ours.
        board = searches.board.copy()
        job = SearchJob(self.game.id, board, limits, now + hard_s, lease.preempted, progress.report)
        searches.searching_since = now
        try:
            async with _timeout_when_overdue(hard_s):
                progress.settle(await self._engine.search(job))
        finally:
            searches.searched_s += self.clock.now() - now
            searches.searching_since = math.inf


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
