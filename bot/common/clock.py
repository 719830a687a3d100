"""Time, as a parameter."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


class Clock:
    """The real time.

    Every wait is a timer of the clock's own event loop. So a subclass whose loop jumps from one
    timer to the next can run a week in minutes.
    """

    def now(self) -> float:
        """Return monotonic seconds, on the scale of the loop's timers."""
        return time.monotonic()

    def wall(self) -> float:
        """Return seconds since 1970, for times that must outlive the process."""
        return time.time()

    def new_event_loop(self) -> asyncio.AbstractEventLoop:
        return asyncio.new_event_loop()

    def run(self, main: Coroutine[Any, Any, T]) -> T:
        with asyncio.Runner(loop_factory=self.new_event_loop) as runner:
            return runner.run(main)

    async def sleep_until(self, moment: float) -> None:
        await asyncio.sleep(max(0.0, moment - self.now()))
