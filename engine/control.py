"""Steers a search from another thread."""

import threading
from collections.abc import Callable

from engine.kernel.intrinsics import now_ns
from engine.limits import Clock

NEVER_NS = 2**63 - 1


class SearchControl:
    """Make one for each search. Its methods are safe before, during and after that search."""

    def __init__(self) -> None:
        # The kernel polls this word without the GIL.
        self._deadline_ns = memoryview(bytearray(8)).cast("q")
        self._deadline_ns[0] = NEVER_NS
        self._lock = threading.RLock()
        self._was_hit = False
        self._clock_at_hit: Clock | None = None
        self._start_clock: Callable[[Clock | None], None] | None = None

    def stop(self) -> None:
        """End the search within a millisecond. It still returns a legal move."""
        self._stop_by(0)

    @property
    def stop_requested(self) -> bool:
        return self._deadline_ns[0] == 0

    def ponder_hit(self, clock: Clock | None = None) -> None:
        """The expected move was played: start the clock, which may replace that of the limits."""
        with self._lock:
            self._was_hit, self._clock_at_hit = True, clock
            if self._start_clock:
                self._start_clock(clock)

    def _on_ponder_hit(self, start_clock: Callable[[Clock | None], None]) -> None:
        with self._lock:
            self._start_clock = start_clock
            if self._was_hit:
                start_clock(self._clock_at_hit)

    @property
    def _left_ms(self) -> float:
        return (self._deadline_ns[0] - now_ns()) / 1e6

    def _stop_by(self, deadline_ns: int) -> None:
        with self._lock:
            self._deadline_ns[0] = min(self._deadline_ns[0], deadline_ns)

    def _stop_after(self, milliseconds: float) -> None:
        self._stop_by(now_ns() + int(min(milliseconds * 1e6, NEVER_NS)))
