"""Measures the lag: what a move costs on the server's clock beyond our thinking time."""

from collections import deque

from bot.policy.timing import estimate_lag_ms

SAMPLES = 16
# The clocks are rounded, so a lag just below zero is zero. Much less means that time was added.
_LEAST_CREDIBLE_MS = -50
# A longer delay is an outage, and says nothing about the next move.
_MOST_CREDIBLE_MS = 2000
# A move that was sent again counts as at most this much above the estimate, for the same reason.
_RISE_ON_REPEAT_MS = 100


class LagMeter:
    def __init__(self) -> None:
        self._samples_ms: deque[float] = deque(maxlen=SAMPLES)
        self.estimate_ms = estimate_lag_ms(self._samples_ms)

    @property
    def estimate_s(self) -> float:
        return self.estimate_ms / 1000

    def record(self, expected_ms: float, actual_ms: float, was_repeated: bool) -> float | None:
        """Compare the clock that a move without lag would have left with the server's."""
        lag_ms = expected_ms - actual_ms
        if lag_ms < _LEAST_CREDIBLE_MS:
            return None
        lag_ms = max(lag_ms, 0)
        most_ms = self.estimate_ms + _RISE_ON_REPEAT_MS if was_repeated else lag_ms
        self._samples_ms.append(min(lag_ms, most_ms, _MOST_CREDIBLE_MS))
        self.estimate_ms = estimate_lag_ms(self._samples_ms)
        return lag_ms
