"""What ends a search."""

import math
from dataclasses import dataclass

from engine.clock import Clock
from engine.errors import InputError, require_range

MAX_DEPTH = 100
MAX_NODES = 2**62


@dataclass(frozen=True)
class Limits:
    """The tightest limit ends the search. With none, only a stop or the greatest depth does."""

    depth: int | None = None
    nodes: int | None = None
    move_time_ms: float | None = None
    clock: Clock | None = None

    def __post_init__(self) -> None:
        require_range("depth", self.depth, 1, MAX_DEPTH)
        require_range("nodes", self.nodes, 1, MAX_NODES)
        if self.move_time_ms is not None and not 0 <= self.move_time_ms < math.inf:
            raise InputError(f"the move time must be 0 ms or more, not {self.move_time_ms}")
