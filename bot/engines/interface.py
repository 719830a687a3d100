"""What a game needs from an engine, whether built-in or external."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import chess

from engine import Clock, Limits, SearchResult


@dataclass(frozen=True)
class SearchJob:
    game_id: str
    board: chess.Board
    limits: Limits
    due_at: float  # when the hard limit runs out
    preempted: asyncio.Event  # set to ask for the best move so far
    on_iteration: Callable[[SearchResult], None] = lambda found: None  # may be called in any thread
    their_clock: Clock | None = None
    grace_s: float = 0  # An external engine is killed this long after it was asked for its move.


class ChessEngine(ABC):
    @abstractmethod
    async def search(self, job: SearchJob) -> SearchResult:
        """Cancelling the call stops the search."""

    @abstractmethod
    def close(self) -> None:
        """Free the engine, without blocking."""
