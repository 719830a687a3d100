"""A token bucket, as a value."""

import math
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class TokenBucket:
    """Allows `burst` uses at once, and then one for each `interval_s`."""

    burst: int
    interval_s: float
    full_at: float = -math.inf

    @property
    def available_at(self) -> float:
        return self.full_at - (self.burst - 1) * self.interval_s

    def used_at(self, moment: float, uses: float = 1) -> "TokenBucket":
        return replace(self, full_at=max(self.full_at, moment) + uses * self.interval_s)
