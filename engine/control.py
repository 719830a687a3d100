"""Steers a search from another thread."""

import threading

from engine.kernel.intrinsics import now_ns

NEVER_NS = 2**63 - 1


class SearchControl:
    """Make one for each search. Its methods are safe before, during and after that search."""

    def __init__(self) -> None:
        # The kernel polls this word without the GIL.
        self._deadline_ns = memoryview(bytearray(8)).cast("q")
        self._deadline_ns[0] = NEVER_NS
        self._lock = threading.Lock()

    def stop(self) -> None:
        """End the search within a millisecond. It still returns a legal move."""
        self._stop_by(0)

    @property
    def stop_requested(self) -> bool:
        return self._deadline_ns[0] == 0

    def _stop_by(self, deadline_ns: int) -> None:
        with self._lock:
            self._deadline_ns[0] = min(self._deadline_ns[0], deadline_ns)

    def _stop_after(self, milliseconds: float) -> None:
        self._stop_by(now_ns() + int(min(milliseconds * 1e6, NEVER_NS)))
