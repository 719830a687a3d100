"""One engine, with the thread that it searches in."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import chess

import engine
from bot.crashes import Suspect, call_in_named_frame

# This long past its hard limit, a search is told to stop. It needs that only if the process was
# paused before the engine had started its own clock.
STOP_AFTER_S = 0.2


@dataclass(frozen=True)
class SearchJob:
    game_id: str
    board: chess.Board
    limits: engine.Limits
    due_at: float  # when the hard limit runs out
    recalled: asyncio.Event  # set to ask for the best move so far
    on_iteration: Callable[[engine.SearchResult], None]  # called in the engine's thread


@dataclass
class Run:
    game_id: str
    due_at: float  # the hard limit, or the order to stop
    control: engine.SearchControl

    def stop(self, now: float) -> None:
        self.control.stop()
        self.due_at = min(self.due_at, now)


class Searcher:
    def __init__(self, chess_engine: engine.Engine) -> None:
        self._engine = chess_engine
        self._thread = ThreadPoolExecutor(1, "search")
        # What the thread is inside. It outlasts a cancelled `search` if the engine will not stop.
        self.run: Run | None = None

    async def search(self, job: SearchJob) -> engine.SearchResult:
        """Cancelling it stops the engine."""
        loop, run = asyncio.get_running_loop(), Run(job.game_id, job.due_at, engine.SearchControl())
        recall = asyncio.create_task(job.recalled.wait())
        recall.add_done_callback(lambda _: run.stop(loop.time()))
        overdue = loop.call_at(job.due_at + STOP_AFTER_S, run.control.stop)
        try:
            return await loop.run_in_executor(self._thread, self._search, job, run)
        finally:
            recall.cancel()
            overdue.cancel()

    def clear(self) -> None:
        """Forget the game and free the table, in the engine's own thread."""
        self._thread.submit(self._engine.new_game)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _search(self, job: SearchJob, run: Run) -> engine.SearchResult:
        search = partial(
            self._engine.search,
            job.board,
            job.limits,
            control=run.control,
            on_iteration=job.on_iteration,
        )
        self.run = run
        try:
            return call_in_named_frame(Suspect(job.game_id, job.board.epd()), search)
        finally:
            self.run = None
