"""Stops a search, or starts its clock, from another thread."""

import threading
from collections.abc import Callable

from engine.kernel.intrinsics import now_ns
from engine.limits import Clock

NEVER_NS = 2**63 - 1


class Deadline:
    """The time at which a search must stop. Any thread may move it earlier, and none later."""

    def __init__(self) -> None:
        # One 64-bit word of monotonic nanoseconds, which the kernel polls without the GIL.
        self.memory = memoryview(bytearray(8)).cast("q")
        self.memory[0] = NEVER_NS
        self._lock = threading.RLock()

    @property
    def left_ms(self) -> float:
        return (self.memory[0] - now_ns()) / 1e6

    @property
    def is_cancelled(self) -> bool:
        return self.memory[0] == 0

    def cancel(self) -> None:
        """Stop the search now. Unlike running out of time, this sets `is_cancelled`."""
        self._expire_by(0)

    def expire_within(self, milliseconds: float) -> None:
        self._expire_by(now_ns() + int(min(milliseconds * 1e6, NEVER_NS)))

    def _expire_by(self, deadline_ns: int) -> None:
        with self._lock:
            self.memory[0] = min(self.memory[0], deadline_ns)


class SearchControl:
    """Make one for each search. Its methods are safe before, during and after that search."""

    def __init__(self) -> None:
        self.deadline = Deadline()
        self._lock = threading.RLock()
        self._was_hit = False
        self._clock_at_hit: Clock | None = None
        self._start_clock: Callable[[Clock | None], None] | None = None

    def stop(self) -> None:
        """End the search within a millisecond. It still returns a legal move."""
        self.deadline.cancel()

    @property
    def stop_requested(self) -> bool:
        return self.deadline.is_cancelled

    def ponder_hit(self, clock: Clock | None = None) -> None:
        """Report that the expected move was played, which starts the search's clock.

        If `clock` is given, it replaces the one in the search's limits.
        """
        with self._lock:
            self._was_hit, self._clock_at_hit = True, clock
            if self._start_clock:
                self._start_clock(clock)

    def on_ponder_hit(self, start_clock: Callable[[Clock | None], None]) -> None:
        """Register the time manager's callback. It is called at once if the hit came first."""
        with self._lock:
            self._start_clock = start_clock
            if self._was_hit:
                start_clock(self._clock_at_hit)
