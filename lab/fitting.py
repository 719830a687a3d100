"""Gradient descent on the classical evaluation's weights."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from engine import Weights
from engine.kernel import terms as layout
from engine.terms import all_terms
from lab.outcomes import expected_results, sigmoid
from lab.samples import Samples
from lab.traces import Floats, Traces, as_matrix, trace_samples

START = Path(__file__).with_name("tuning-start.toml")
# Our score at which the expected result is 73%. It only sets the unit, which `finish` then fixes.
SCALE_CP = 230
# Pulls towards zero those weights that few positions speak for, and settles what overlaps.
SHRINKAGE = 6e-11
# A table of squares can mimic almost any term. Held tighter, it leaves the credit to the one that
# names the reason.
SQUARES_SHRINKAGE = 6e-10
ADAM_MOMENTUM, ADAM_MEMORY = 0.9, 0.999
TEMPO_RATE = 10_000
OFFICERS = ("knight", "bishop", "rook", "queen")
# What the fit could not tell apart, a coach can: the first of each is worth at least the second.
RANKINGS = (
    (layout.ROOK_OPEN_FILE, layout.ROOK_HALF_OPEN_FILE),
    (layout.KING_ATTACKERS + 1, layout.KING_ATTACKERS),
)


@dataclass(frozen=True)
class Batch:
    traces: Traces
    targets: Floats
    # 1 with White to move, and -1 with Black.
    movers: Floats

    @classmethod
    def of(cls, samples: Samples, result_share: float) -> Self:
        movers = np.where(samples["black_to_move"], -1, 1).astype(np.float32)
        return cls(trace_samples(samples), expected_results(samples, result_share), movers)


def span(term_id: str) -> slice:
    weights = next(term.weights for term in all_terms() if term.id == term_id)
    return slice(weights.start, weights.stop)


def bounds() -> tuple[Floats, Floats]:
    lowest = np.full((layout.WEIGHT_COUNT + 1, 2), -np.inf, np.float32)
    highest = -lowest
    for term in all_terms():
        if term.sign == "+" or term.is_scaling:
            lowest[term.weights] = 0
        if term.sign == "-" or term.is_scaling:
            highest[term.weights] = layout.FULL_SCALE if term.is_scaling else 0
    return lowest, highest


class Fit:
    """Adam, from plain material."""

    def __init__(self) -> None:
        self.weights = as_matrix(Weights.load(START))
        self.is_free = self.weights == 0
        self.is_free[: layout.BISHOP_PAIR] = True
        self.is_free[layout.FULLY_WINNABLE] = False
        # The king has one table of squares for each phase, which are explained apart.
        self.is_free[span("king_placement"), 1] = self.is_free[span("king_activity"), 0] = False
        self.is_free[layout.KING_AND_PAWN_DRAW :, 0] = False
        self.shrinkage = np.zeros_like(self.weights)
        self.shrinkage[layout.BISHOP_PAIR : layout.KING_AND_PAWN_DRAW] = SHRINKAGE
        self.lowest, self.highest = bounds()
        self.shrinkage[layout.PAWN_PLACEMENT : layout.KING_PLACEMENT] = SQUARES_SHRINKAGE
        # The move's worth belongs to the search. It is fitted only so that no term absorbs it.
        self.tempo = 0.0
        self._mean = np.zeros_like(self.weights)
        self._mean_square = np.zeros_like(self.weights)
        self._steps = 0

    def loss(self, batch: Batch) -> float:
        scores = batch.traces.evaluate(self.weights)[0] + self.tempo * batch.movers
        return float(np.mean((sigmoid(scores / SCALE_CP) - batch.targets) ** 2))

    def step(self, batch: Batch, rate: float) -> float:
        """Learn from one batch, and return its loss beforehand."""
        scores, halves, used = batch.traces.evaluate(self.weights)
        predicted = sigmoid((scores + self.tempo * batch.movers) / SCALE_CP)
        errors = predicted - batch.targets
        slope = 2 * errors * predicted * (1 - predicted) / (SCALE_CP * len(errors))
        gradient = batch.traces.gradient(self.weights, halves, used, slope)
        gradient += 2 * self.shrinkage * self.weights

        self.tempo -= TEMPO_RATE * rate * float(slope @ batch.movers)
        self._steps += 1
        self._mean += (1 - ADAM_MOMENTUM) * (gradient - self._mean)
        self._mean_square += (1 - ADAM_MEMORY) * (gradient**2 - self._mean_square)
        unbiased = math.sqrt(1 - ADAM_MEMORY**self._steps) / (1 - ADAM_MOMENTUM**self._steps)
        stride = rate * unbiased * self._mean / (np.sqrt(self._mean_square) + 1e-12)
        self.weights -= self.is_free * stride
        self.weights.clip(self.lowest, self.highest, out=self.weights)
        for greater, lesser in RANKINGS:
            excess = np.maximum(self.weights[lesser] - self.weights[greater], 0) / 2
            self.weights[greater] += excess
            self.weights[lesser] -= excess
        return float(np.mean(errors**2))

    def finish(self, batches: list[Batch]) -> Weights:
        """Make material mean material. Only the unit and the rounding change any score."""
        weights = self.weights.copy()
        uses = np.sum([abs(batch.traces.counts).sum(axis=0) for batch in batches], axis=0)

        def centre(table: str, value: str | None, importance: Floats) -> None:
            mean = np.average(weights[span(table)], axis=0, weights=importance + 1e-9)
            weights[span(table)][importance > 0] -= mean
            if value:
                weights[span(value)] += mean

        everywhere = np.ones(64, np.float32)
        centre("pawn_placement", "pawn_value", np.pad(everywhere[:48], 8))
        centre("king_placement", None, everywhere)
        centre("king_activity", None, everywhere)
        for piece in OFFICERS:
            centre(f"{piece}_placement", f"{piece}_value", everywhere)
            centre(f"{piece}_mobility", f"{piece}_value", uses[span(f"{piece}_mobility")] + 1)

        in_centipawns = self.is_free.copy()
        in_centipawns[layout.KING_AND_PAWN_DRAW :] = False
        weights[in_centipawns] *= 100 / weights[layout.PAWN_VALUE].mean()
        mg, eg = np.rint(weights[: layout.WEIGHT_COUNT]).astype(int).T.tolist()
        return Weights(tuple(mg), tuple(eg))
