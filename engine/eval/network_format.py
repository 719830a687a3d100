"""The layout of NNUE files, and the limits on their numbers. docs/network.md describes it."""

import math
import struct
import zlib
from collections.abc import Mapping
from typing import NamedTuple

from engine.kernel.board.counters import COUNTER_BITS
from engine.kernel.nnue.architecture import (
    FEATURES,
    FIRST_UNITS,
    GROUP,
    MAX_OUTPUT_WEIGHT,
    OUTPUT_BUCKETS,
    QA,
    QUEENSIDE_SQUARES,
    SECOND_UNITS,
)
from engine.variants import HORDE, STANDARD, THREE_CHECK, Variant

MAGIC = b"ZNNETWRK"
# Version 2 is version 1 with a variant's name before the arrays.
SINGLE_LAYER_VERSION, VARIANT_VERSION, LAYERED_VERSION = 1, 2, 3
# The magic, the version, the accumulator's width and the CRC-32 of all that follows.
HEADER = struct.Struct("<8sIII")
VARIANT_NAME_BYTES = 16

# One perspective's share of a single-layer output must fit 32 bits, with every unit fully active.
MAX_OUTPUT_WEIGHT_SUM = (2**31 - 1) // QA**2
# These keep a layered network's sums within 16 and 32 bits.
MAX_INPUT_BIAS = 2**14
MAX_HIDDEN_BIAS = 2**24
MAX_FINAL_WEIGHT = 2**12
MAX_CENTIPAWNS_PER_UNIT = 2**10


class Section(NamedTuple):
    """One array of a file."""

    # The `struct` module's letter for its numbers.
    number_type: str
    shape: tuple[int, ...]
    # The largest size that a number may have, unless any is safe.
    limit: int | None = None

    @property
    def size(self) -> int:
        return math.prod(self.shape) * struct.calcsize(self.number_type)


def input_count(variant: Variant) -> int:
    return FEATURES + COUNTER_BITS * variant.has_counters


def max_input_weight(variant: Variant) -> int:
    """An accumulator value is a bias plus a weight for each active input, and must fit 16 bits."""
    # In Crazyhouse, the board and the pockets share 32 pieces.
    most_active = {HORDE: 52, THREE_CHECK: 32 + 5}.get(variant, 32)
    return (2**15 - 1) // (most_active + 1)


def single_layer_sections(width: int, variant: Variant) -> dict[str, Section]:
    return {
        "input_weights": Section("h", (input_count(variant), width), max_input_weight(variant)),
        "input_biases": Section("h", (width,), max_input_weight(variant)),
        "output_weights": Section("h", (OUTPUT_BUCKETS, 2, width), MAX_OUTPUT_WEIGHT),
        "output_biases": Section("h", (OUTPUT_BUCKETS,)),
    }


def layered_sections(width: int, king_bucket_count: int) -> dict[str, Section]:
    second_groups = 2 * FIRST_UNITS // GROUP
    return {
        "king_buckets": Section("B", (QUEENSIDE_SQUARES,)),
        "input_weights": Section("b", (king_bucket_count, FEATURES, width)),
        "input_biases": Section("h", (width,), MAX_INPUT_BIAS),
        "first_weights": Section("b", (OUTPUT_BUCKETS, width // GROUP, FIRST_UNITS, GROUP)),
        "first_biases": Section("i", (OUTPUT_BUCKETS, FIRST_UNITS), MAX_HIDDEN_BIAS),
        "second_weights": Section("b", (OUTPUT_BUCKETS, second_groups, SECOND_UNITS, GROUP)),
        "second_biases": Section("i", (OUTPUT_BUCKETS, SECOND_UNITS), MAX_HIDDEN_BIAS),
        "final_weights": Section("i", (OUTPUT_BUCKETS, SECOND_UNITS), MAX_FINAL_WEIGHT),
        "final_biases": Section("i", (OUTPUT_BUCKETS,), MAX_HIDDEN_BIAS),
        "centipawns_per_unit": Section("i", (1,), MAX_CENTIPAWNS_PER_UNIT),
    }


def network_file(width: int, arrays: Mapping[str, bytes], variant: Variant = STANDARD) -> bytes:
    """Join the arrays of either architecture, which must be in the order of its sections."""
    version = LAYERED_VERSION if "king_buckets" in arrays else SINGLE_LAYER_VERSION
    body = b"".join(arrays.values())
    if not variant.is_standard:
        version = VARIANT_VERSION
        body = variant.name.encode().ljust(VARIANT_NAME_BYTES, b"\0") + body
    return HEADER.pack(MAGIC, version, width, zlib.crc32(body)) + body
