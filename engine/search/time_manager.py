"""Decides, between iterations, whether a search has had its time."""

import math
import time
from typing import NamedTuple

from engine.control import SearchControl
from engine.kernel.board.types import MATE, is_mate
from engine.limits import Clock, Limits
from engine.results import RootLine, moves_to_mate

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

# Shallower iterations are too erratic to tell whether the best move is settled.
PATIENCE_MIN_DEPTH = 6
# Pruning can hide a shorter mate, so one is believed only this many plies past its length.
MATE_PROOF_PLIES = 10
# One read of an endgame table can take this long, and cannot be interrupted.
TABLE_READ_MS = 10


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


class Timekeeper:
    def __init__(self, limits: Limits, control: SearchControl) -> None:
        self._started = time.perf_counter()
        self._limits = limits
        self._control = control
        self.is_forced = False
        self._soft_ms = math.inf
        self._patience = 1.0
        self._earlier: list[RootLine] = []
        if limits.ponder:
            control._on_ponder_hit(self._start_clock)
        else:
            self._start_clock(None)

    @property
    def elapsed_ms(self) -> float:
        return 1000 * (time.perf_counter() - self._started)

    def has_time_for_tables(self) -> bool:
        """They may have half of the time."""
        return self._control._left_ms > max(self.elapsed_ms, TABLE_READ_MS)

    def _start_clock(self, clock: Clock | None) -> None:
        """Time spent pondering counts towards the soft limit, but is not on the clock."""
        if self._limits.move_time_ms is not None:
            self._control._stop_after(self._limits.move_time_ms)
        if clock := clock or self._limits.clock:
            self._soft_ms, hard_ms = allot_time(clock)
            has_pondered_enough = self._earlier and self._has_had_its_time()
            self._control._stop_after(0 if has_pondered_enough else hard_ms)

    def _has_had_its_time(self) -> bool:
        if self.is_forced:
            return self._soft_ms < math.inf
        return self.elapsed_ms >= self._soft_ms * self._patience

    def is_enough(self, best: RootLine, best_move_share: float) -> bool:
        if best.depth >= PATIENCE_MIN_DEPTH:
            recent = [line.moves[0] == best.moves[0] for line in reversed(self._earlier)]
            stable_iterations = [*recent, False].index(False)
            fall_cp = max(line.score for line in self._earlier[-3:]) - best.score
            self._patience = patience(stable_iterations, fall_cp, best_move_share)
        self._earlier.append(best)
        if is_mate(best.score):
            if 0 < (moves_to_mate(best.score) or 0) <= (self._limits.mate or 0):
                return True
            is_proven = best.depth >= MATE - abs(best.score) + MATE_PROOF_PLIES
            if is_proven and self._soft_ms < math.inf:
                return True
        return self._has_had_its_time()
