"""Reads the `.nnue` file of Stockfish 17's large network, as a teacher."""

from __future__ import annotations

import io
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engine.kernel.nnue.architecture import FIRST_UNITS, GROUP, OUTPUT_BUCKETS, SECOND_UNITS
from engine.text_files import read_bytes
from lab.errors import LabError
from lab.native.loader import lab_kernel

TEACHER_SUFFIX = ".nnue"
MAX_FILE_BYTES = 200_000_000
# The format's version and a hash of the architecture, with which the file starts.
SIGNATURE = bytes.fromhex("202ff37af220101c")
COMPRESSED = b"COMPRESSED_LEB128"


@cache
def load_teacher(path: Path) -> lab_kernel.Teacher:
    file = io.BytesIO(read_bytes(path, MAX_FILE_BYTES))
    if file.read(len(SIGNATURE)) != SIGNATURE:
        raise LabError(f"{path} is not the large network of Stockfish 17")
    try:
        arrays = _read_arrays(file)
    except ValueError:
        raise LabError(f"{path} is cut short or damaged") from None
    return lab_kernel.Teacher({name: numbers.copy().data for name, numbers in arrays.items()})


def _read_arrays(file: io.BytesIO) -> dict[str, NDArray[np.integer]]:
    width, inputs = lab_kernel.teacher_shape()
    # A description, and the hash that comes before each part.
    file.seek(_read_count(file) + 4, io.SEEK_CUR)
    arrays: dict[str, NDArray[np.integer]] = {
        "input_biases": _read_compressed(file, width).astype(np.int16),
        "input_weights": _read_compressed(file, inputs * width).astype(np.int16),
        "piece_square_values": _read_compressed(file, inputs * OUTPUT_BUCKETS),
    }
    bucket = np.dtype(
        [
            ("hash", "<u4"),
            ("first_biases", "<i4", FIRST_UNITS),
            ("first_weights", "i1", (FIRST_UNITS, width)),
            ("second_biases", "<i4", SECOND_UNITS),
            ("second_weights", "i1", (SECOND_UNITS, 2 * FIRST_UNITS)),
            ("final_biases", "<i4"),
            ("final_weights", "i1", SECOND_UNITS),
        ]
    )
    layers = np.frombuffer(file.read(), bucket).reshape(OUTPUT_BUCKETS)
    # The last unit of the first layer is no input of the second. The file leaves it out of both
    # activations, where the kernel needs a weight of 0.
    used = layers["second_weights"][..., : 2 * (FIRST_UNITS - 1)]
    second_weights = np.insert(used, [FIRST_UNITS - 1, 2 * (FIRST_UNITS - 1)], 0, axis=2)
    return arrays | {
        "first_weights": _in_groups(layers["first_weights"]),
        "second_weights": _in_groups(second_weights),
        "final_weights": layers["final_weights"].astype(np.int32),
        **{name: layers[name] for name in ("first_biases", "second_biases", "final_biases")},
    }


def _read_count(file: io.BytesIO) -> int:
    return int.from_bytes(file.read(4), "little")


def _read_compressed(file: io.BytesIO, count: int) -> NDArray[np.int32]:
    is_marked = file.read(len(COMPRESSED)) == COMPRESSED
    encoded = np.frombuffer(file.read(_read_count(file)), np.uint8).copy()
    if not is_marked or np.count_nonzero(encoded < 128) != count:
        raise ValueError
    numbers = np.empty(count, np.int32)
    lab_kernel.decode_leb128(numbers.data, count, encoded.data)
    return numbers


def _in_groups(weights: NDArray[np.integer]) -> NDArray[np.integer]:
    """Turn [bucket][unit][input] into the kernel's [bucket][group][unit][input of the group]."""
    return weights.reshape(*weights.shape[:2], -1, GROUP).swapaxes(1, 2)
