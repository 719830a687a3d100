"""Samples as the network's sparse inputs."""

from typing import NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.kernel.nnue.architecture import BLACK_VIEW, INPUTS, MIRRORED_VIEW
from lab.samples.shards import BLACK_CODE, Samples, men_of


class Inputs(NamedTuple):
    # A row for each position as the side to move sees it, then one for each as the other does.
    active: csr_array
    # Which output each position uses.
    outputs: NDArray[np.int64]


def inputs_of(samples: Samples) -> Inputs:
    codes, squares, men = men_of(samples)
    numbers = 128 * (codes.astype(np.int16) % BLACK_CODE - 1) + 64 * (codes // BLACK_CODE) + squares

    def view(king_code: int) -> NDArray[np.int16]:
        return np.where(squares[codes == king_code] & 4, MIRRORED_VIEW, 0).astype(np.int16)

    white, black = view(chess.KING), view(BLACK_CODE + chess.KING) ^ BLACK_VIEW
    black_to_move = samples["black_to_move"] != 0
    views = np.where(black_to_move, black, white), np.where(black_to_move, white, black)
    columns = np.concatenate([numbers ^ np.repeat(each, men) for each in views], dtype=np.int32)
    row_starts = np.concatenate([[0], men, men]).cumsum(dtype=np.int32)
    ones = np.ones(len(columns), np.int8)
    active = csr_array((ones, columns, row_starts), shape=(2 * len(samples), INPUTS))
    return Inputs(active, (men.astype(np.int64) - 1) >> 2)
