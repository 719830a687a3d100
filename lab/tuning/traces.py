"""Samples as the tuner sees them: for each position, how often each weight counts."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine import Weights
from engine.kernel.board.types import BLACK, WHITE
from engine.kernel.eval.terms import FULL_PHASE, FULL_SCALE, WEIGHT_COUNT
from engine.native.loader import kernel
from lab.samples.shards import Samples, packed_positions_of

Floats: TypeAlias = NDArray[np.float32]


def as_matrix(weights: Weights) -> Floats:
    """A row of middlegame and endgame values for each weight, and the kernel's row of zeros."""
    return np.array([[*weights.mg, 0], [*weights.eg, 0]], np.float32).T.copy()


@dataclass(frozen=True)
class Traces:
    counts: csr_array
    # The share of the middlegame and of the endgame value.
    blend: Floats
    # The scaling weight that applies if White leads, and if Black does.
    scaling_weight: NDArray[np.int16]

    def evaluate(self, weights: Floats) -> tuple[Floats, Floats, NDArray[np.int16]]:
        """The score, the blended halves before scaling, and the scaling weight that was used."""
        halves = (self.counts @ weights) * self.blend
        used = np.where(
            halves.sum(axis=1) > 0, self.scaling_weight[:, 0], self.scaling_weight[:, 1]
        )
        return (halves * (1 - weights[used] / FULL_SCALE)).sum(axis=1), halves, used

    def gradient(
        self, weights: Floats, halves: Floats, used: NDArray[np.int16], slope: Floats
    ) -> Floats:
        """Return the gradient of a loss whose derivative by each position's score is `slope`."""
        by_half = slope[:, None] * self.blend * (1 - weights[used] / FULL_SCALE)
        gradient: Floats = self.counts.T @ by_half
        for phase in range(2):
            lost = slope * halves[:, phase] / FULL_SCALE
            gradient[:, phase] -= np.bincount(used, lost, len(weights))
        return gradient


def trace_samples(samples: Samples) -> Traces:
    tracer = kernel.Tracer(Weights.load("material-only").packed)
    counts = np.zeros((len(samples), WEIGHT_COUNT + 1), np.int16)
    facts = []
    for packed, row in zip(packed_positions_of(samples), counts, strict=True):
        tracer.set_position(packed.data)
        tracer.write_counts(row.data)
        facts.append((tracer.phase(), tracer.scaling_weight(WHITE), tracer.scaling_weight(BLACK)))
    columns = np.array(facts, np.int16)
    middlegame = columns[:, 0] / FULL_PHASE
    blend = np.stack([middlegame, 1 - middlegame], axis=1).astype(np.float32)
    return Traces(csr_array(counts).astype(np.float32), blend, columns[:, 1:])
