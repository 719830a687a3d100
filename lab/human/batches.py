"""Turns scored positions into the predictor's records, with the kernel's own code."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.kernel.human.architecture import MOVE_RECORD, POSITION_RECORD
from engine.native.loader import kernel
from lab.human.scoring import ScoredPositions, read_scored

BATCH_SIZE = 512
# This share of the positions is shown without its last moves, as one that comes from a FEN is.
WITHOUT_HISTORY_SHARE = 0.04


class Batch(NamedTuple):
    position_records: NDArray[np.int16]
    # The moves of all positions, one position after another.
    move_records: NDArray[np.int16]
    move_counts: NDArray[np.int64]
    played: NDArray[np.int64]


def read_all(paths: list[Path]) -> ScoredPositions:
    positions, rows = zip(*map(read_scored, paths), strict=True)
    return ScoredPositions(np.concatenate(positions), np.concatenate(rows))


def batches(scored: ScoredPositions, seed: int | None = None) -> Iterator[Batch]:
    """With a seed, the positions are shuffled and some lose their history."""
    positions = scored.positions.copy()
    lengths = positions["move_count"].astype(np.int64) + 1
    starts = np.cumsum(lengths) - lengths
    order = np.arange(len(positions))
    if seed is not None:
        rng = np.random.default_rng(seed)
        rng.shuffle(order)
        positions["recent"][rng.random(len(positions)) < WITHOUT_HISTORY_SHARE] = 0
    for chosen in np.array_split(order, max(len(order) // BATCH_SIZE, 1)):
        yield _batch_of(positions[chosen], starts[chosen], scored.rows)


def _batch_of(
    positions: NDArray[np.void], starts: NDArray[np.int64], rows: NDArray[np.int16]
) -> Batch:
    counts = positions["move_count"].astype(np.int64)
    position_records = np.empty((len(positions), POSITION_RECORD), np.int16)
    move_records = np.empty((counts.sum(), MOVE_RECORD), np.int16)
    predictor = kernel.MovePredictor()
    for packed, recent, start, rating, seconds, position_record, moves in zip(
        positions["packed"].copy(),
        positions["recent"].copy(),
        starts.tolist(),
        positions["rating"].tolist(),
        positions["estimated_seconds"].tolist(),
        position_records,
        np.split(move_records, np.cumsum(counts)[:-1]),
        strict=True,
    ):
        table = rows[start:].data
        predictor.write_records(
            packed.data,
            recent.data,
            table,
            rating,
            seconds,
            position_record.data,
            moves.data.cast("B"),
        )
    return Batch(position_records, move_records, counts, positions["played"].astype(np.int64))
