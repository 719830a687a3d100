"""How much of the clock to spend on a move: pure arithmetic."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from engine.errors import InputError

# The moves that a clock must still be able to pay for, when no time control says.
HORIZON_MOVES = 50
# With no time control ahead, spend more than an even share: most games are decided early.
SUDDEN_DEATH_SHARE = 1 / 36
SUDDEN_DEATH_SOFT_CAP = 0.2
TIME_CONTROL_SHARE = 0.8
TIME_CONTROL_SOFT_CAP = 0.5
# When the overheads alone would use up the clock, a little thought costs next to nothing more.
LEAST_POOL_SHARE = 0.1
HARD_TO_SOFT = 4
HARD_CAP = 0.75

# By the number of iterations for which the best move has held.
STABILITY_FACTORS = (1.6, 1.25, 1.05, 0.95, 0.9, 0.85, 0.8)
WORRYING_FALL_CP = 60
MOST_WORRY = 0.5
EFFORT_BASE = 1.7
EFFORT_SLOPE = 1.1


@dataclass(frozen=True)
class Clock:
    """The side to move's clock. `overhead_ms` is what each move costs beyond its search."""

    remaining_ms: float
    increment_ms: float = 0
    moves_to_go: int | None = None
    overhead_ms: float = 10

    def __post_init__(self) -> None:
        if not math.isfinite(self.remaining_ms + self.increment_ms + self.overhead_ms):
            raise InputError(f"a clock's times must be finite, unlike {self}")
        if self.overhead_ms < 0:
            raise InputError(f"a move's overhead must be 0 ms or more, not {self.overhead_ms}")


class TimeBudget(NamedTuple):
    """No iteration starts after the soft limit, and the hard limit cuts one short."""

    soft_ms: float
    hard_ms: float


def allot_time(clock: Clock) -> TimeBudget:
    # One overhead for this move, and one in hand for the move that costs more than usual.
    usable_ms = max(clock.remaining_ms - 2 * clock.overhead_ms, 0)
    moves = min(max(clock.moves_to_go or HORIZON_MOVES, 1), HORIZON_MOVES)
    pool_ms = usable_ms + (moves - 1) * (clock.increment_ms - clock.overhead_ms)
    pool_ms = max(pool_ms, 0 if clock.moves_to_go else LEAST_POOL_SHARE * usable_ms)
    if clock.moves_to_go:
        soft_ms = min(TIME_CONTROL_SHARE * pool_ms / moves, TIME_CONTROL_SOFT_CAP * usable_ms)
    else:
        soft_ms = min(SUDDEN_DEATH_SHARE * pool_ms, SUDDEN_DEATH_SOFT_CAP * usable_ms)
    hard_ms = min(HARD_TO_SOFT * soft_ms, HARD_CAP * min(usable_ms, pool_ms))
    return TimeBudget(min(soft_ms, hard_ms), hard_ms)


def patience(stable_iterations: int, fall_cp: int, best_move_share: float) -> float:
    """The factor by which to stretch the soft limit.

    It is larger when the best move has just changed or the score is falling, and smaller when
    nearly all of the nodes went to one move, which means that the others were easily refuted.
    """
    stability = STABILITY_FACTORS[min(stable_iterations, len(STABILITY_FACTORS) - 1)]
    worry = 1 + min(max(fall_cp, 0), WORRYING_FALL_CP) / WORRYING_FALL_CP * MOST_WORRY
    return stability * worry * (EFFORT_BASE - EFFORT_SLOPE * best_move_share)
