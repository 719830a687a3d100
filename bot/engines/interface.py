"""What the bot needs from an engine. Games use no more than this."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import chess

from engine import Limits, SearchResult


@dataclass(frozen=True)
class SearchJob:
    game_id: str
    board: chess.Board
    limits: Limits
    due_at: float  # when the hard limit runs out
    preempted: asyncio.Event  # set to ask for the best move so far
    on_iteration: Callable[[SearchResult], None]  # may be called in any thread


@dataclass
class RunningSearch:
    game_id: str
    due_at: float  # when its hard limit runs out, or when it was told to stop


class ChessEngine(ABC):
    # This stays set after a cancelled `search` if the engine will not stop.
    running: RunningSearch | None = None

    @abstractmethod
    async def search(self, job: SearchJob) -> SearchResult:
        """Cancelling the call stops the search. After any error, the bot plays a fallback move."""

    @abstractmethod
    def new_game(self) -> None:
        """Forget the last game, without blocking."""

    @abstractmethod
    def close(self) -> None:
        """Free the engine, without blocking."""
