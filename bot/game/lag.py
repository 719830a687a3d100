"""What a move costs beyond its thinking. All games share one network, and so one meter."""

from collections import deque

from bot.policy.timing import lag_to_budget

SAMPLES = 16
# The clocks are rounded, so a little below zero is zero. Much less means that time was added.
_LEAST_CREDIBLE_MS = -50
# More than this is an outage, and says nothing about the next move.
_MOST_CREDIBLE_MS = 2000
# So is a move that had to be sent again, unless that keeps happening.
_RISE_ON_REPEAT_MS = 100


class LagMeter:
    def __init__(self) -> None:
        self._samples_ms: deque[float] = deque(maxlen=SAMPLES)
        self.budget_ms = lag_to_budget(self._samples_ms)

    @property
    def budget_s(self) -> float:
        return self.budget_ms / 1000

    def record(self, expected_ms: float, actual_ms: float, was_repeated: bool) -> float | None:
        """Compare the clock that a move without lag would have left with the server's."""
        lag_ms = expected_ms - actual_ms
        if lag_ms < _LEAST_CREDIBLE_MS:
            return None
        lag_ms = max(lag_ms, 0)
        most_ms = self.budget_ms + _RISE_ON_REPEAT_MS if was_repeated else lag_ms
        self._samples_ms.append(min(lag_ms, most_ms, _MOST_CREDIBLE_MS))
        self.budget_ms = lag_to_budget(self._samples_ms)
        return lag_ms
