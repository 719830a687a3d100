"""Turns samples into the NNUE's sparse inputs, with the kernel's own numbering."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.eval.network_format import input_count
from engine.kernel.board.types import COLOURS, SQUARES
from engine.kernel.nnue.architecture import QUEENSIDE_SQUARES
from lab.native.loader import lab_kernel_for
from lab.samples.shards import Samples, variant_in

ONE_KING_BUCKET = (0,) * QUEENSIDE_SQUARES


class Features(NamedTuple):
    # Two rows for each position: from the mover's perspective, and then from the other's.
    active: csr_array
    # Each position's output bucket.
    buckets: NDArray[np.int64]


def features_of(samples: Samples, king_buckets: Sequence[int] = ONE_KING_BUCKET) -> Features:
    variant, rows = variant_in(samples), COLOURS * len(samples)
    # No position has as many features as the board has squares.
    columns, starts = np.empty(rows * SQUARES, np.int32), np.zeros(rows + 1, np.int32)
    buckets = np.empty(len(samples), np.int64)
    lab_kernel_for(variant.name).write_features(
        columns.data,
        starts[1:].data,
        buckets.data,
        np.ascontiguousarray(samples).data,
        len(samples),
        bytearray(king_buckets),
    )
    shape = rows, (max(king_buckets) + 1) * input_count(variant)
    ones = np.ones(starts[-1], np.int8)
    return Features(csr_array((ones, columns[: starts[-1]], starts), shape=shape), buckets)
