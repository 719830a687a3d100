"""Turns samples into the NNUE's sparse input features, as `engine.kernel.nnue.features` does."""

from typing import NamedTuple

import chess
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from engine.eval.network import input_count
from engine.kernel.board.counters import COUNTER_BITS_PER_SIDE
from engine.kernel.nnue.architecture import (
    BLACK_ORIENTATION,
    FEATURES,
    MIRRORED_ORIENTATION,
    SWAPPED_ORIENTATION,
)
from engine.variants import HORDE, RACING_KINGS, Variant
from lab.samples.shards import BLACK_CODE, Samples, bits_of, pieces_in, variant_in


class Features(NamedTuple):
    # One row for each position from the mover's perspective, then one for each from the other's.
    active: csr_array
    # Each position's output bucket.
    buckets: NDArray[np.int64]


def features_of(samples: Samples) -> Features:
    variant = variant_in(samples)
    codes, squares, counts = pieces_in(samples)
    owners = np.repeat(np.arange(len(samples)), counts)
    features = (
        128 * (codes.astype(np.int16) % BLACK_CODE - 1) + 64 * (codes // BLACK_CODE) + squares
    )

    def mirroring(king_code: int) -> NDArray[np.int16]:
        masks = np.full(len(samples), MIRRORED_ORIENTATION, np.int16)
        masks[owners[(codes == king_code) & (squares & 4 == 0)]] = 0
        return masks

    black = mirroring(BLACK_CODE + chess.KING)
    white = black if variant is HORDE else mirroring(chess.KING)
    black = black ^ (SWAPPED_ORIENTATION if variant is RACING_KINGS else BLACK_ORIENTATION)
    black_to_move = samples["black_to_move"] != 0
    orientations = np.concatenate(
        [np.where(black_to_move, black, white), np.where(black_to_move, white, black)]
    )
    lengths = np.tile(counts, 2)
    columns = np.tile(features, 2) ^ np.repeat(orientations, lengths)
    active = _ones_at(columns, lengths, variant)
    if variant.has_counters:
        active = active + _counter_features(samples, orientations, variant)
    return Features(active, _buckets(counts.astype(np.int64) - 1, black_to_move, variant))


def _ones_at(
    columns: NDArray[np.integer], lengths: NDArray[np.integer], variant: Variant
) -> csr_array:
    row_starts = np.concatenate([[0], lengths]).cumsum(dtype=np.int32)
    ones = np.ones(len(columns), np.int8)
    return csr_array(
        (ones, columns.astype(np.int32), row_starts), shape=(len(lengths), input_count(variant))
    )


def _counter_features(
    samples: Samples, orientations: NDArray[np.int16], variant: Variant
) -> csr_array:
    counters = np.tile(samples["counters"], 2)
    swapped = counters << COUNTER_BITS_PER_SIDE | counters >> COUNTER_BITS_PER_SIDE
    counters = np.where(orientations & SWAPPED_ORIENTATION, swapped, counters)
    indices = np.flatnonzero(bits_of(counters).view(bool)) & 63
    return _ones_at(FEATURES + indices, np.bitwise_count(counters), variant)


def _buckets(
    others: NDArray[np.int64], black_to_move: NDArray[np.bool], variant: Variant
) -> NDArray[np.int64]:
    if variant is RACING_KINGS:
        return 2 * (others >> 2) + black_to_move
    return others // (7 if variant is HORDE else 4)
