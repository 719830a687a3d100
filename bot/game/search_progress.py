"""What a search is asked for, and what the searches of one position have found."""

import math
from dataclasses import dataclass, field, replace

import chess

from bot.common.clock import Clock
from bot.engines.interface import ChessEngine, SearchJob
from bot.model.strength import Strength
from engine import Limits, SearchResult


@dataclass(frozen=True)
class SearchOptions:
    strength: Strength = field(default_factory=Strength)
    gives_odds: bool = False
    root_moves: tuple[chess.Move, ...] = ()
    wdl: int | None = None  # the result that an online tablebase gives for those moves

    def applied_to(self, limits: Limits) -> Limits:
        return replace(
            limits,
            level=self.strength.level,
            rating=self.strength.rating,
            # The second line tells whether the position is as bad as the move that was drawn.
            lines=1 if self.strength.is_full else 2,
            gives_odds=self.gives_odds,
            root_moves=self.root_moves,
        )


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
class PositionSearches:
    """A position can have several searches, after pondering or after a preemption."""

    board: chess.Board
    options: SearchOptions
    each: list[Progress] = field(default_factory=list)
    searched_s: float = 0  # by the searches that have ended
    searching_since: float = math.inf

    @property
    def deepest(self) -> SearchResult | None:
        """Of equally deep results, the last wins. A bound counts only until anything follows it."""
        results = [search.settled for search in self.each]
        results += [search.bound for search in self.each[-1:]]
        return max(filter(None, reversed(results)), key=lambda result: result.depth, default=None)

    async def run(self, engine: ChessEngine, job: SearchJob, clock: Clock) -> None:
        """Add one search, whose results count from the moment that it reports them."""
        self.each.append(progress := Progress())
        began_at = self.searching_since = clock.now()
        try:
            progress.settle(await engine.search(replace(job, on_iteration=progress.report)))
        finally:
            self.searched_s += clock.now() - began_at
            self.searching_since = math.inf

    def spent_ms(self, now: float) -> float:
        return 1000 * (self.searched_s + max(0, now - self.searching_since))
