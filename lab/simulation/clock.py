"""A clock that stands still while anything is at work, and then jumps to the next timer."""

import asyncio
import math
import selectors
import sys
from collections.abc import Callable, Coroutine
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any, TypeVar

from bot.common.clock import Clock
from lab.simulation.children import Children
from lab.simulation.threads import Workers

T = TypeVar("T")

EPOCH = 1_800_000_000.0
# Linux delivers on loopback before `send` returns. Other systems need a moment.
_DELIVERY_S = 0.0 if sys.platform == "linux" else 0.002
# A child does not say when it goes to sleep, so it is looked at this often.
_CHILD_POLL_S = 0.001


class SimulatedClock(Clock):
    """Only waits take time, and computing and loopback take none. It serves for one `run`."""

    def __init__(self) -> None:
        self._loop = _JumpingLoop()
        self.wall_error_s = 0.0  # how far the wall clock is ahead

    def now(self) -> float:
        return self._loop.time()

    def wall(self) -> float:
        return EPOCH + self.now() + self.wall_error_s

    def skip(self, seconds: float) -> None:
        """Let time pass while nothing runs, as it does for a suspended process."""
        self._loop.skip(seconds)

    def new_event_loop(self) -> asyncio.AbstractEventLoop:
        return self._loop

    def run(self, main: Coroutine[Any, Any, T]) -> T:
        with self._loop.workers.watching_sockets():
            return super().run(main)


class _JumpingSelector(selectors.DefaultSelector):
    def __init__(self, workers: Workers, children: Children, skip: Callable[[float], None]) -> None:
        super().__init__()
        self._workers = workers
        self._children = children
        self._skip = skip

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0:
            return super().select(0)
        if timeout is None or not self._workers.are_idle():
            # A worker wakes the loop when it finishes, and when it begins to wait.
            return super().select(None)
        if not self._children.are_idle():
            return super().select(_CHILD_POLL_S)
        # The sockets are polled after the workers, so that what those sent before going idle shows.
        ready = super().select(_DELIVERY_S)
        if not ready and self._workers.are_idle():
            self._skip(timeout)
        return ready


class _JumpingLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.workers = Workers(on_waiting=self._wake)
        self._children = Children()
        self._now = 0.0
        super().__init__(_JumpingSelector(self.workers, self._children, self.skip))
        self.skip(0)

    def time(self) -> float:
        return self._now

    def skip(self, seconds: float) -> None:
        self._now += seconds
        # asyncio fires timers early by its resolution. A task that checks the time and sleeps again
        # would then keep the loop busy, and the clock would never advance.
        self._clock_resolution = math.ulp(self._now)

    def run_in_executor(  # type: ignore[override]
        self, executor: Executor | None, func: Callable[..., T], *args: Any
    ) -> asyncio.Future[T]:
        if executor is None:
            return super().run_in_executor(None, func, *args)

        def job() -> T:
            self.workers.enlist_this_thread()
            return func(*args)

        self.workers.count(+1)
        running = executor.submit(job)
        result = asyncio.wrap_future(running, loop=self)
        # This is added second, so that the result is on its way before the job stops counting.
        running.add_done_callback(self._job_done)
        return result

    async def subprocess_exec(self, *arguments: Any, **options: Any) -> Any:
        transport, protocol = await super().subprocess_exec(*arguments, **options)
        self._children.add(transport)
        return transport, protocol

    def _job_done(self, _: object) -> None:
        self.workers.count(-1)
        self._wake()

    def _wake(self) -> None:
        with suppress(RuntimeError):  # The loop has closed.
            self.call_soon_threadsafe(lambda: None)
