"""Searches for one game's moves, and always comes back with a legal one."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

import chess
import structlog

from bot.clock import Clock
from bot.policy.fallback import fallback_move
from bot.policy.timing import PONDERED_ENOUGH, Allowance, fixed_time, share_of
from bot.reports import Choice, assess
from bot.thinking.processor import NEVER_DUE, Claim
from bot.thinking.searcher import Searcher, SearchJob
from bot.thinking.workshop import Workshop
from engine import FULL_STRENGTH, SearchResult

# How long past its hard limit a search is waited for.
OVERDUE_S = 1.0
OVERDUE_STEPS = 10
# A pause of the process can use up a search's time before it has got anywhere.
AFTER_PAUSE_MS = 100
LONGEST_PONDER_MS = 600_000


@dataclass(frozen=True)
class Brief:
    """What a search is asked for, apart from its time."""

    level: int = FULL_STRENGTH
    root_moves: tuple[chess.Move, ...] = ()


@dataclass
class Progress:
    """What one search has found so far. The engine's thread writes it."""

    settled: SearchResult | None = None  # the last whole iteration, and then the final result
    bound: SearchResult | None = None  # what an aspiration window has shown since

    def report(self, result: SearchResult) -> None:
        if result.lines[0].bound:
            self.bound = result
        else:
            self.settle(result)

    def settle(self, result: SearchResult) -> None:
        self.settled, self.bound = result, None


@dataclass
class Thought:
    """The searches of one position."""

    board: chess.Board
    brief: Brief
    searches: list[Progress] = field(default_factory=list)
    searched_s: float = 0  # by the searches that have ended
    searching_since: float = math.inf

    @property
    def deepest(self) -> SearchResult | None:
        """Of equally deep ones, the last. A bound counts only until anything else follows it."""
        results = [search.settled for search in self.searches]
        results += [search.bound for search in self.searches[-1:]]
        return max(filter(None, reversed(results)), key=lambda result: result.depth, default=None)

    def spent_ms(self, now: float) -> float:
        return 1000 * (self.searched_s + max(0, now - self.searching_since))


class Thinker:
    """Borrows an engine for its first search, and keeps it until `rest`."""

    def __init__(self, game_id: str, workshop: Workshop, clock: Clock) -> None:
        self._game_id = game_id
        self._workshop = workshop
        self._clock = clock
        self._log = structlog.get_logger(game=game_id)
        self._searcher: Searcher | None = None
        self._pondered: Thought | None = None
        self.thought: Thought | None = None  # about the latest move that needed a search

    def result_for(self, moves: tuple[chess.Move, ...]) -> SearchResult | None:
        """The latest search, if the game is at its root, or has gone on only by the move it found.

        A takeback, the opponent's move, or a move of ours from another source leaves it behind.
        """
        if not self.thought or not (found := self.thought.deepest):
            return None
        root = tuple(self.thought.board.move_stack)
        return found if moves in (root, (*root, found.move)) else None

    async def choose(self, board: chess.Board, allowance: Allowance, brief: Brief) -> Choice:
        thought = self.thought = Thought(board.copy(), brief)
        pondered_ms = self._take_over_from_pondering(thought)
        if not thought.deepest or pondered_ms < PONDERED_ENOUGH * allowance.soft_ms:
            await self._safely(thought, self._search_until_due(thought, allowance))
        if (result := thought.deepest) and board.is_legal(result.move):
            return Choice(result.move, "search", assess(result), result)
        return Choice(next(iter(brief.root_moves), None) or fallback_move(board), "fallback")

    async def ponder(self, board: chess.Board) -> None:
        """Search the position that is expected, whenever no other search wants the core.

        If it comes about, `choose` plays at once after a long ponder. After a short one it searches
        as usual, and the table soon takes it past the depth that was reached.
        """
        self._pondered = Thought(board, Brief())
        await self._safely(self._pondered, self._search_when_idle(self._pondered))

    def rest(self) -> None:
        if self._searcher:
            self._workshop.engines.give_back(self._searcher)
            self._searcher = None

    def _take_over_from_pondering(self, thought: Thought) -> float:
        pondered, self._pondered = self._pondered, None
        if not pondered or pondered.brief != thought.brief:
            return 0
        if pondered.board.move_stack != thought.board.move_stack:
            return 0
        thought.searches += pondered.searches
        return pondered.spent_ms(self._clock.now())

    async def _safely(self, thought: Thought, searching: Awaitable[None]) -> None:
        try:
            await searching
        except Exception:
            self._log.exception("the search failed", fen=thought.board.fen())
            self.rest()

    async def _search_until_due(self, thought: Thought, allowance: Allowance) -> None:
        """A search that had to give way starts again, and its table soon takes it as deep."""
        asked_at = self._clock.now()
        due_at = asked_at + allowance.soft_ms / 1000
        while not self._has_crashed(thought.board):
            async with self._workshop.processor.core(due_at) as claim:
                waited_ms = (self._clock.now() - asked_at) * 1000
                share = share_of(allowance, claim.share, waited_ms)
                paused_if_after = self._clock.now() + share.hard_ms / 1000 + OVERDUE_S
                await self._search(thought, share, claim)
                if self._clock.now() > paused_if_after:
                    again = fixed_time(min(share.soft_ms, AFTER_PAUSE_MS))
                    await self._search(thought, again, claim)
            if not claim.recalled.is_set() or self._clock.now() >= due_at - 1e-6:
                return

    async def _search_when_idle(self, thought: Thought) -> None:
        while not self._has_crashed(thought.board):
            async with self._workshop.processor.core(NEVER_DUE) as claim:
                await self._search(thought, fixed_time(LONGEST_PONDER_MS), claim)
            if not claim.recalled.is_set():
                thought.searched_s = math.inf  # There is no more to be found.
                return

    def _has_crashed(self, board: chess.Board) -> bool:
        if (crashed := self._workshop.crashed_positions) and board.epd() in crashed:
            self._log.warning("this position crashed the engine before", fen=board.fen())
            return True
        return False

    async def _search(self, thought: Thought, allowance: Allowance, claim: Claim) -> None:
        if self._searcher and self._workshop.engines.is_outdated(self._searcher):
            self.rest()
        self._searcher = self._searcher or self._workshop.engines.borrow()
        brief, progress = thought.brief, Progress()
        thought.searches.append(progress)
        limits = replace(allowance.limits, level=brief.level, root_moves=brief.root_moves)
        now, hard_s = self._clock.now(), allowance.hard_ms / 1000
        # The engine gets a board of its own, since it may move on it while the loop reads ours.
        board = thought.board.copy()
        job = SearchJob(self._game_id, board, limits, now + hard_s, claim.recalled, progress.report)
        thought.searching_since = now
        try:
            async with _timeout_when_overdue(hard_s):
                progress.settle(await self._searcher.search(job))
        finally:
            thought.searched_s += self._clock.now() - now
            thought.searching_since = math.inf


@asynccontextmanager
async def _timeout_when_overdue(hard_s: float) -> AsyncIterator[None]:
    """The time past the limit is counted in steps, of which a pause of the process uses one."""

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
