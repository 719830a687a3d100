"""Zeitnot's own engine, which searches in a thread of this process."""

import asyncio
import ctypes
import platform
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial

from bot.config import Assets
from bot.engines.crash_frames import Suspect, call_in_named_frame
from bot.engines.interface import ChessEngine, SearchJob
from bot.policy.capacity import Capacity
from engine import SearchControl, SearchResult

# A search is told to stop this long after its hard limit. It needs that only if the process was
# paused before the engine had started its own clock.
STOP_AFTER_S = 0.2
M_MMAP_THRESHOLD = -3


@dataclass
class RunningSearch:
    game_id: str
    due_at: float  # when its hard limit runs out, or when it was told to stop


class BuiltinEngine(ChessEngine):
    # This stays set after a cancelled `search` if the engine will not stop.
    running: RunningSearch | None = None

    def __init__(self, capacity: Capacity, assets: Assets) -> None:
        _return_large_blocks()
        self.engine = assets.make_engine(capacity.hash_mb, capacity.threads)
        self._thread = ThreadPoolExecutor(1, "search")

    async def search(self, job: SearchJob) -> SearchResult:
        loop, control = asyncio.get_running_loop(), SearchControl()
        running = RunningSearch(job.game_id, job.due_at)

        def stop(_: object) -> None:
            control.stop()
            running.due_at = min(running.due_at, loop.time())

        preemption = asyncio.create_task(job.preempted.wait())
        preemption.add_done_callback(stop)
        overdue = loop.call_at(job.due_at + STOP_AFTER_S, control.stop)
        try:
            return await loop.run_in_executor(self._thread, self._search, job, running, control)
        finally:
            preemption.cancel()
            overdue.cancel()

    def new_game(self) -> None:
        """Forget the last game, without blocking."""
        self._thread.submit(self.engine.new_game)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _search(
        self, job: SearchJob, running: RunningSearch, control: SearchControl
    ) -> SearchResult:
        search = partial(
            self.engine.search,
            job.board,
            job.limits,
            control=control,
            on_iteration=job.on_iteration,
        )
        self.running = running
        try:
            return call_in_named_frame(Suspect(job.game_id, job.board.epd()), search)
        finally:
            self.running = None


@cache
def _return_large_blocks() -> None:
    """Make glibc give every freed block of a megabyte or more back to the system.

    Each game starts with a fresh search state of some megabytes. Left to itself, glibc raises this
    threshold after the first is freed, and then keeps several for each thread that ever had one.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 1 << 20)
