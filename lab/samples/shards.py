"""Scored positions on disk.

A shard is `HEADER` (the magic, the format's version, a count and a CRC-32 of the rest) and that
many records, all little-endian. The version gives their type. A data set is a folder of shards.
"""

import math
import struct
import zlib
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

import chess
import numpy as np
from numpy.typing import NDArray

from engine.kernel.board.packed_position import (
    PACKED_BLACK_PIECES,
    PACKED_BLACK_TO_MOVE,
    PACKED_WORDS,
)
from engine.native.builds import VARIANT_NAMES
from engine.variants import STANDARD, VARIANTS, Variant
from lab.errors import LabError
from lab.jobs.folders import write_atomically
from lab.native.loader import lab_kernel, lab_kernel_for

MAGIC = b"ZNSAMPLE"
HEADER = struct.Struct("<8sIII")
SUFFIX = ".samples"
HELD_OUT_SHARDS = 2
MAX_SAMPLE_SCORE = 3000

SAMPLE = np.dtype(
    [
        ("occupied", "<u8"),
        # A piece code for each occupied square from a1 upwards, low nibble first.
        ("pieces", "u1", 16),
        # Centipawns, from White's side.
        ("score", "<i2"),
        # White's half-points: 0, 1 or 2.
        ("result", "u1"),
        ("black_to_move", "u1"),
    ]
)
# A variant has up to 52 pieces, and the counters of `engine.kernel.board.counters`.
VARIANT_SAMPLE = np.dtype(
    [
        ("occupied", "<u8"),
        ("counters", "<u8"),
        ("pieces", "u1", 26),
        ("score", "<i2"),
        ("result", "u1"),
        ("black_to_move", "u1"),
        # Its index in `VARIANT_NAMES`.
        ("variant", "u1"),
    ]
)
RECORDS_BY_VERSION = {2: SAMPLE, 3: VARIANT_SAMPLE}
Samples: TypeAlias = NDArray[np.void]

# A piece code is python-chess's piece type, plus this for Black. 0 is an empty square.
BLACK_CODE = 8

# A row for each position, as `engine.kernel.board.packed_position` reads it.
PackedPositions: TypeAlias = NDArray[np.uint64]
FEN_LETTERS = np.frombuffer(b"1PNBRQK??pnbrqk", np.uint8)


def as_packed_positions(packed_positions: Sequence[bytes | bytearray]) -> PackedPositions:
    return np.frombuffer(b"".join(packed_positions), np.uint64).reshape(len(packed_positions), -1)


def _bits_of(bitboards: NDArray[np.uint64]) -> NDArray[np.uint8]:
    octets = np.ascontiguousarray(bitboards, dtype="<u8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, bitorder="little")


def _codes_in(packed_positions: PackedPositions) -> NDArray[np.uint8]:
    codes = BLACK_CODE * _bits_of(packed_positions[:, PACKED_BLACK_PIECES])
    for piece_type in chess.PIECE_TYPES:
        codes += piece_type * _bits_of(packed_positions[:, piece_type - 1])
    return codes


def fens_of(packed_positions: PackedPositions) -> list[str]:
    """Return FENs without castling or en passant rights, many times faster than python-chess."""
    ranks = FEN_LETTERS[_codes_in(packed_positions)].reshape(-1, 8, 8)[:, ::-1]
    ends = np.broadcast_to(np.frombuffer(b"///////\n", np.uint8)[:, None], (len(ranks), 8, 1))
    boards = np.concatenate([ranks, ends], axis=2).tobytes().decode()
    for gap in range(8, 1, -1):
        boards = boards.replace("1" * gap, str(gap))
    movers = packed_positions[:, PACKED_BLACK_TO_MOVE].tolist()
    return [
        f"{placement} {'wb'[side]} - - 0 1"
        for placement, side in zip(boards.split(), movers, strict=True)
    ]


def make_samples(
    packed_positions: PackedPositions,
    scores: Sequence[int],
    results: Sequence[int],
    variant: Variant = STANDARD,
) -> Samples:
    samples = np.zeros(len(packed_positions), SAMPLE if variant.is_standard else VARIANT_SAMPLE)
    if not variant.is_standard:
        samples["variant"] = VARIANT_NAMES.index(variant.name)
    write_records = lab_kernel_for(variant.name).write_records
    write_records(samples.data, packed_positions.copy().data, len(samples))
    samples["score"] = scores
    samples["result"] = results
    return samples


def variant_in(samples: Samples) -> Variant:
    """All samples of a data set are of one variant."""
    return STANDARD if samples.dtype == SAMPLE else VARIANTS[VARIANT_NAMES[samples["variant"][0]]]


def packed_positions_of(samples: Samples) -> PackedPositions:
    """The samples must be of standard chess."""
    packed_positions = np.zeros((len(samples), PACKED_WORDS), np.uint64)
    lab_kernel.read_records(packed_positions.data, samples.copy().data, len(samples))
    return packed_positions


def shuffled(samples: Samples, seed: int) -> Samples:
    return samples.take(np.random.default_rng(seed).permutation(len(samples)))


def write_shard(path: Path, samples: Samples) -> None:
    records = samples.tobytes()
    version = next(n for n, record in RECORDS_BY_VERSION.items() if record == samples.dtype)
    write_atomically(path, HEADER.pack(MAGIC, version, len(samples), zlib.crc32(records)) + records)


def _damaged(path: Path) -> LabError:
    return LabError(f"{path} is cut or damaged: delete it, and `lab.data` will make it again")


def _read_header(path: Path) -> "tuple[int, int, np.dtype[np.void]]":
    try:
        with path.open("rb") as file:
            header = file.read(HEADER.size)
    except FileNotFoundError:
        raise LabError(f"{path} is missing: `lab.data` will make it again") from None
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror}") from None
    if len(header) < HEADER.size or not header.startswith(MAGIC):
        raise LabError(f"{path} is not a shard of samples")
    _, version, count, checksum = HEADER.unpack(header)
    if version not in RECORDS_BY_VERSION:
        raise LabError(f"{path} has format version {version}, and this lab reads 2 and 3")
    record = RECORDS_BY_VERSION[version]
    if path.stat().st_size != HEADER.size + count * record.itemsize:
        raise _damaged(path)
    return count, checksum, record


def shard_length(path: Path) -> int:
    return _read_header(path)[0]


def read_shard(path: Path) -> Samples:
    count, checksum, record = _read_header(path)
    samples = np.fromfile(path, record, count=count, offset=HEADER.size)
    if zlib.crc32(samples.data) != checksum:
        raise _damaged(path)
    return samples


def choose_shards(folders: Sequence[Path], positions: int) -> tuple[list[Path], list[Path]]:
    """Return shards with about `positions` to train on, and shards to hold out.

    Each folder contributes equally. Whole shards are held out, since positions from one game are
    correlated. They are each folder's first, so that runs on different amounts of data can be
    compared.
    """
    training, held_out = [], []
    for folder in folders:
        shards = sorted(folder.glob(f"*{SUFFIX}"))
        if len(shards) < 2:
            raise LabError(
                f"{folder} needs two shards or more: make them with `python -m lab.data`"
            )
        cut = min(HELD_OUT_SHARDS, math.ceil(len(shards) / 10))
        held_out += shards[:cut]
        totals = accumulate(map(shard_length, shards[cut:]), initial=0)
        wanted = positions / len(folders)
        training += [
            shard for shard, before in zip(shards[cut:], totals, strict=False) if before < wanted
        ]
    return training, held_out


def read_part(path: Path, part: int, parts: int) -> Samples:
    """Read one of so many equal parts of a shard. Only `read_shard` can verify the checksum."""
    count, _, record = _read_header(path)
    start, end = count * part // parts, count * (part + 1) // parts
    return np.fromfile(path, record, end - start, offset=HEADER.size + start * record.itemsize)


def shuffled_batches(pieces: Iterable[Samples], size: int, seed: int) -> list[Samples]:
    samples = shuffled(np.concatenate(list(pieces)), seed)
    return np.array_split(samples, math.ceil(len(samples) / size))
