"""Gradient descent on the classical evaluation's weights."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from engine import Weights
from engine.kernel.eval import terms as layout
from lab.samples.shards import Samples
from lab.samples.targets import expected_results, sigmoid
from lab.tuning.shapes import all_profiles
from lab.tuning.traces import Floats, Traces, as_matrix, trace_samples

FIXED = Path(__file__).with_name("fixed-weights.toml")
# Our score at which the expected result is 73%.
SCALE_CP = 205
# L2 regularisation, for weights that few positions use and for terms that overlap.
SHRINKAGE = 6e-11
ADAM_MOMENTUM, ADAM_MEMORY = 0.9, 0.999
TEMPO_RATE = 10_000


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


class Fit:
    """Adam on the heights of the profiles, each kept within its range. It starts from material."""

    def __init__(self) -> None:
        self._fixed = as_matrix(Weights.load(FIXED))
        profiles = all_profiles(self._fixed)
        self._profiles = np.array([profile.values for profile in profiles])
        ranges = np.array([(profile.mg, profile.eg) for profile in profiles], np.float32)
        self._lowest, self._highest = ranges[..., 0], ranges[..., 1]
        self._heights = np.zeros_like(self._lowest).clip(self._lowest, self._highest)
        self._shrinkage = np.zeros_like(self._fixed)
        self._shrinkage[layout.BISHOP_PAIR : layout.KING_AND_PAWN_DRAW] = SHRINKAGE
        # The tempo bonus belongs to the search. It is fitted only so that no term absorbs it.
        self._tempo = 0.0
        self._mean = np.zeros_like(self._heights)
        self._mean_square = np.zeros_like(self._heights)
        self._steps = 0

    def _matrix(self) -> Floats:
        fitted: Floats = self._profiles.T @ self._heights
        return self._fixed + fitted

    def weights(self) -> Weights:
        mg, eg = np.rint(self._matrix()[: layout.WEIGHT_COUNT]).astype(int).T.tolist()
        return Weights(tuple(mg), tuple(eg))

    def loss(self, batch: Batch) -> float:
        scores = batch.traces.evaluate(self._matrix())[0] + self._tempo * batch.movers
        return float(np.mean((sigmoid(scores / SCALE_CP) - batch.targets) ** 2))

    def step(self, batch: Batch, rate: float) -> float:
        """Learn from one batch, and return its loss beforehand."""
        weights = self._matrix()
        scores, halves, used = batch.traces.evaluate(weights)
        predicted = sigmoid((scores + self._tempo * batch.movers) / SCALE_CP)
        errors = predicted - batch.targets
        slope = 2 * errors * predicted * (1 - predicted) / (SCALE_CP * len(errors))
        by_weight = batch.traces.gradient(weights, halves, used, slope)
        gradient = self._profiles @ (by_weight + 2 * self._shrinkage * weights)

        self._tempo -= TEMPO_RATE * rate * float(slope @ batch.movers)
        self._steps += 1
        self._mean += (1 - ADAM_MOMENTUM) * (gradient - self._mean)
        self._mean_square += (1 - ADAM_MEMORY) * (gradient**2 - self._mean_square)
        unbiased = math.sqrt(1 - ADAM_MEMORY**self._steps) / (1 - ADAM_MOMENTUM**self._steps)
        self._heights -= rate * unbiased * self._mean / (np.sqrt(self._mean_square) + 1e-12)
        self._heights.clip(self._lowest, self._highest, out=self._heights)
        return float(np.mean(errors**2))
