"""Finds one game's moves, and always comes back with a legal one."""

import asyncio
from dataclasses import dataclass
from itertools import islice

import chess
import structlog

from bot.clock import Clock
from bot.policy.fallback import fallback_move
from bot.policy.timing import Allowance, share_of
from bot.reports import Choice
from bot.thinking.pool import EnginePool
from bot.thinking.processor import Claim, Processor
from bot.thinking.searcher import Searcher, SearchJob
from engine import SearchResult

# How long past its hard limit a search is waited for.
OVERDUE_S = 1.0


@dataclass(frozen=True)
class Workshop:
    """What all games share for thinking."""

    engines: EnginePool
    processor: Processor
    crashed_positions: frozenset[str]  # as EPD


class Thinker:
    """Borrows an engine for its first search, and keeps it until `rest`."""

    def __init__(self, game_id: str, workshop: Workshop, clock: Clock) -> None:
        self._game_id = game_id
        self._workshop = workshop
        self._clock = clock
        self._log = structlog.get_logger(game=game_id)
        self._searcher: Searcher | None = None
        self._iterations: list[SearchResult] = []

    @property
    def latest(self) -> SearchResult | None:
        """The deepest result of the current or last search."""
        return _deepest(self._iterations)

    async def choose(self, board: chess.Board, allowance: Allowance) -> Choice:
        first_two = list(islice(board.legal_moves, 2))
        if len(first_two) == 1:
            return Choice(first_two[0], "forced")
        # A new list, since an abandoned search may still add to the old one.
        self._iterations = []
        if (crashed := self._workshop.crashed_positions) and board.epd() in crashed:
            self._log.warning("this position crashed the engine before", fen=board.fen())
        else:
            await self._search_safely(board.copy(), allowance)
        if (result := self.latest) and board.is_legal(result.move):
            return Choice(result.move, "search", result)
        return Choice(fallback_move(board), "fallback")

    def rest(self) -> None:
        if self._searcher:
            self._workshop.engines.give_back(self._searcher)
            self._searcher = None

    async def _search_safely(self, board: chess.Board, allowance: Allowance) -> None:
        try:
            await self._search_until_due(board, allowance)
        except Exception:
            self._log.exception("the search failed", fen=board.fen())
            self.rest()

    async def _search_until_due(self, board: chess.Board, allowance: Allowance) -> None:
        """A search that had to give way starts again, and its table soon takes it as deep."""
        asked_at = self._clock.now()
        due_at = asked_at + allowance.soft_ms / 1000
        while True:
            async with self._workshop.processor.core(due_at) as claim:
                waited_ms = (self._clock.now() - asked_at) * 1000
                await self._search(board, share_of(allowance, claim.share, waited_ms), claim)
            if not claim.recalled.is_set() or self._clock.now() >= due_at - 1e-6:
                return

    async def _search(self, board: chess.Board, allowance: Allowance, claim: Claim) -> None:
        self._searcher = self._searcher or self._workshop.engines.borrow()
        hard_s, found = allowance.hard_ms / 1000, self._iterations.append
        due_at = self._clock.now() + hard_s
        job = SearchJob(self._game_id, board, allowance.limits, due_at, claim.recalled, found)
        async with asyncio.timeout(hard_s + OVERDUE_S):
            found(await self._searcher.search(job))


def _deepest(results: list[SearchResult]) -> SearchResult | None:
    """Of equally deep ones, the last."""
    return max(reversed(results), key=lambda result: result.depth, default=None)
