"""Which correspondence game to visit next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Waiting:
    """A correspondence game whose stream is closed."""

    id: str
    deadline: float | None  # a wall time, or None unless it is known to be our move
    check_at: float  # by the monotonic clock

    @property
    def visit_at(self) -> float:
        return self.check_at if self.deadline is None else -math.inf


def next_visit(games: Iterable[Waiting], now: float) -> Waiting | None:
    """Of those where it is our move, the nearest deadline. Then the one longest unseen."""
    due = [game for game in games if game.visit_at <= now]
    return min(due, key=lambda g: (g.deadline is None, g.deadline or 0, g.check_at), default=None)
