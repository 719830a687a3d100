"""Decides, between iterations, whether a search has had its time."""

import math
import time

from engine.clock import Clock, allot_time, patience
from engine.control import SearchControl
from engine.deepening import RootLine
from engine.kernel.types import MATE, is_mate
from engine.limits import Limits
from engine.results import moves_to_mate

# Shallower iterations are too erratic to tell whether the best move is settled.
PATIENCE_MIN_DEPTH = 6
# Pruning can hide a shorter mate, so one is believed only this many plies past its length.
MATE_PROOF_PLIES = 10
# One read of an endgame table can take this long, and cannot be interrupted.
TABLE_READ_MS = 10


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
