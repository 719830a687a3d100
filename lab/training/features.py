"""Turns samples into the NNUE's sparse input features."""

from typing import NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.kernel.nnue.architecture import BLACK_ORIENTATION, FEATURES, MIRRORED_ORIENTATION
from lab.samples.shards import BLACK_CODE, Samples, pieces_in


class Features(NamedTuple):
    # One row for each position from the mover's perspective, then one for each from the other's.
    active: csr_array
    # Each position's output bucket.
    buckets: NDArray[np.int64]


def features_of(samples: Samples) -> Features:
    codes, squares, counts = pieces_in(samples)
    features = (
        128 * (codes.astype(np.int16) % BLACK_CODE - 1) + 64 * (codes // BLACK_CODE) + squares
    )

    def orientation(king_code: int) -> NDArray[np.int16]:
        return np.where(squares[codes == king_code] & 4, MIRRORED_ORIENTATION, 0).astype(np.int16)

    white, black = orientation(chess.KING), orientation(BLACK_CODE + chess.KING) ^ BLACK_ORIENTATION
    black_to_move = samples["black_to_move"] != 0
    orientations = np.where(black_to_move, black, white), np.where(black_to_move, white, black)
    columns = np.concatenate(
        [features ^ np.repeat(each, counts) for each in orientations], dtype=np.int32
    )
    row_starts = np.concatenate([[0], counts, counts]).cumsum(dtype=np.int32)
    ones = np.ones(len(columns), np.int8)
    active = csr_array((ones, columns, row_starts), shape=(2 * len(samples), FEATURES))
    return Features(active, (counts.astype(np.int64) - 1) >> 2)
