"""Time management: how much of the clock a move gets, and when to stop deepening."""

import math
import time
from typing import NamedTuple

from engine.kernel.board.types import MATE, is_mate
from engine.limits import Clock, Limits
from engine.results import RootLine, moves_to_mate
from engine.search_control import SearchControl

# The most moves that the clock is shared among, and the number used in sudden death.
DEFAULT_MOVES_TO_GO = 50
# In sudden death, spend more than an even share, since most games are decided early.
SUDDEN_DEATH_SHARE = 1 / 31
SUDDEN_DEATH_SOFT_CAP = 0.2
TIME_CONTROL_SHARE = 0.8
TIME_CONTROL_SOFT_CAP = 0.5
# The pool keeps this share of the clock even if the overheads alone would use it all up.
MIN_POOL_SHARE = 0.08
HARD_CAP = 0.75

# Indexed by the number of iterations for which the best move has not changed.
STABILITY_FACTORS = (2.3, 1.7, 1.3, 1.05, 0.9, 0.8, 0.72, 0.66, 0.6)
MAX_SCORE_DROP_CP = 60
SCORE_DROP_EXTENSION = 0.7
EFFORT_BASE = 1.77
EFFORT_SLOPE = 1.2
FIRST_MOVE_FACTOR = 0.575
FACTOR_PER_MOVE = 1 / 37

# Shallower iterations are too erratic to scale the soft limit by.
SCALING_MIN_DEPTH = 6
# Pruning can hide a shorter mate, so one is believed only this many plies past its length.
MATE_PROOF_PLIES = 10
# One read of a tablebase file can take this long, and cannot be interrupted.
TABLEBASE_READ_MS = 10


class TimeBudget(NamedTuple):
    """No iteration starts after the soft limit, and the hard limit cuts one short."""

    soft_ms: float
    hard_ms: float


class Pace(NamedTuple):
    """How far a late move, and then its hard limit, may exceed the usual soft limit."""

    late_move_factor: float
    hard_to_soft: float


def pace_of(clock: Clock) -> Pace:
    # A clock that gains nothing from a move may have to last through a long ending.
    if clock.moves_to_go or clock.increment_ms <= clock.overhead_ms:
        return Pace(late_move_factor=1, hard_to_soft=4)
    return Pace(late_move_factor=1.7, hard_to_soft=5)


def allot_time(clock: Clock, move_number: int | None = None) -> TimeBudget:
    """Return the soft and the hard limit for one move. docs/search.md gives the formulas."""
    # Keep one overhead for this move, and one in reserve for a move that lags more than usual.
    usable_ms = max(clock.remaining_ms - 2 * clock.overhead_ms, 0)
    moves = min(max(clock.moves_to_go or DEFAULT_MOVES_TO_GO, 1), DEFAULT_MOVES_TO_GO)
    pool_ms = usable_ms + (moves - 1) * (clock.increment_ms - clock.overhead_ms)
    pool_ms = max(pool_ms, 0 if clock.moves_to_go else MIN_POOL_SHARE * usable_ms)
    late_move_factor, hard_to_soft = pace_of(clock)
    if clock.moves_to_go:
        soft_ms = min(TIME_CONTROL_SHARE * pool_ms / moves, TIME_CONTROL_SOFT_CAP * usable_ms)
    else:
        soft_ms = SUDDEN_DEATH_SHARE * pool_ms
        if move_number is not None:
            # Ever fewer moves are to come.
            soft_ms *= min(FIRST_MOVE_FACTOR + FACTOR_PER_MOVE * move_number, late_move_factor)
        soft_ms = min(soft_ms, SUDDEN_DEATH_SOFT_CAP * usable_ms)
    hard_ms = min(hard_to_soft * soft_ms, HARD_CAP * min(usable_ms, pool_ms))
    return TimeBudget(min(soft_ms, hard_ms), hard_ms)


def soft_limit_scale(stable_iterations: int, score_drop_cp: int, best_move_share: float) -> float:
    """Return the factor by which to multiply the soft limit.

    It is larger when the best move has just changed or the score is falling. It is smaller when
    nearly all of the nodes went to one move, which means that the others were easily refuted.
    """
    stability = STABILITY_FACTORS[min(stable_iterations, len(STABILITY_FACTORS) - 1)]
    score_drop = (
        1 + min(max(score_drop_cp, 0), MAX_SCORE_DROP_CP) / MAX_SCORE_DROP_CP * SCORE_DROP_EXTENSION
    )
    return stability * score_drop * (EFFORT_BASE - EFFORT_SLOPE * best_move_share)


class TimeManager:
    """Times one search from the moment that it is created.

    It turns the hard limit into the deadline that the kernel polls, and applies the soft limit
    between iterations.
    """

    def __init__(self, limits: Limits, control: SearchControl, move_number: int = 1) -> None:
        self._started = time.perf_counter()
        self.limits = limits
        self.deadline = control.deadline
        self.is_only_move = False
        self._move_number = move_number
        self._soft_ms = math.inf
        self._soft_limit_scale = 1.0
        self._stable_iterations = 0
        self._best_by_depth: list[RootLine] = []
        if limits.ponder:
            control.on_ponder_hit(self._start_clock)
        else:
            self._start_clock(None)

    @property
    def elapsed_ms(self) -> float:
        return 1000 * (time.perf_counter() - self._started)

    def has_time_for_tablebases(self) -> bool:
        """Probing may use up to half of the time until the deadline."""
        return self.deadline.left_ms > max(self.elapsed_ms, TABLEBASE_READ_MS)

    def _start_clock(self, clock: Clock | None) -> None:
        """Set the limits. Time spent pondering counts towards the soft one only."""
        if self.limits.move_time_ms is not None:
            self.deadline.expire_within(self.limits.move_time_ms)
        if clock := clock or self.limits.clock:
            self._soft_ms, hard_ms = allot_time(clock, self._move_number)
            has_pondered_enough = self._best_by_depth and self._is_past_soft_limit()
            self.deadline.expire_within(0 if has_pondered_enough else hard_ms)

    def _is_past_soft_limit(self) -> bool:
        if self.is_only_move:
            return self._soft_ms < math.inf
        return self.elapsed_ms >= self._soft_ms * self._soft_limit_scale

    def should_stop(self, best: RootLine, best_move_share: float) -> bool:
        """Take the best line of a finished iteration, and return whether to stop."""
        is_unchanged = self._best_by_depth and self._best_by_depth[-1].moves[0] == best.moves[0]
        self._stable_iterations = self._stable_iterations + 1 if is_unchanged else 0
        if best.depth >= SCALING_MIN_DEPTH:
            score_drop_cp = max(line.score for line in self._best_by_depth[-3:]) - best.score
            self._soft_limit_scale = soft_limit_scale(
                self._stable_iterations, score_drop_cp, best_move_share
            )
        self._best_by_depth.append(best)
        if is_mate(best.score):
            if 0 < (moves_to_mate(best.score) or 0) <= (self.limits.mate or 0):
                return True
            is_proven = best.depth >= MATE - abs(best.score) + MATE_PROOF_PLIES
            if is_proven and self._soft_ms < math.inf:
                return True
        return self._is_past_soft_limit()
