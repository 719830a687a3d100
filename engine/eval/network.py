"""Loads and checks NNUE files. docs/network.md gives the format."""

import mmap
import struct
import zlib
from array import array
from functools import cache
from os import PathLike
from pathlib import Path

from engine.errors import InputError
from engine.kernel.nnue.architecture import (
    BLOCK,
    FEATURES,
    MAX_HIDDEN,
    MAX_OUTPUT_WEIGHT,
    OUTPUT_BUCKETS,
    QA,
)
from engine.text_files import read_bytes

MAGIC = b"ZNNETWRK"
FORMAT_VERSION = 1
# The magic, the version, the hidden width and the CRC-32 of the parameters.
HEADER = struct.Struct("<8sIII")
SHIPPED_NETWORK = Path(__file__).parents[1] / "data" / "network.nn"
MAX_FILE_BYTES = 2_000_000

# An accumulator value is a bias plus up to 32 weights, and must fit 16 bits.
MAX_INPUT_WEIGHT = (2**15 - 1) // 33
# One perspective's share of the output must fit 32 bits, even with every unit fully active.
MAX_OUTPUT_WEIGHT_SUM = (2**31 - 1) // QA**2


def parameter_count(width: int) -> int:
    return (FEATURES + 1) * width + OUTPUT_BUCKETS * (2 * width + 1)


def network_file(width: int, parameters: bytes) -> bytes:
    return HEADER.pack(MAGIC, FORMAT_VERSION, width, zlib.crc32(parameters)) + parameters


class Network:
    """A checked NNUE, which any number of engines may share. Equal parameters compare equal."""

    def __init__(self, content: bytes) -> None:
        """Read a file's bytes. Raises `InputError` if they are not a whole, valid network."""
        if isinstance(content, str | PathLike):
            raise InputError("`Network` takes a file's bytes: give a path to `Network.load`")
        if len(content) < HEADER.size or not content.startswith(MAGIC):
            raise InputError("it is not a Zeitnot network")
        _, version, width, checksum = HEADER.unpack_from(content)
        parameters = content[HEADER.size :]
        if version != FORMAT_VERSION:
            raise InputError(f"its version is {version}, and this release reads {FORMAT_VERSION}")
        if width not in range(BLOCK, MAX_HIDDEN + 1, BLOCK):
            raise InputError(f"its width of {width} is not {BLOCK}, {2 * BLOCK} ... {MAX_HIDDEN}")
        if len(parameters) != (size := 2 * parameter_count(width)):
            fault = "cut short" if len(parameters) < size else "too long"
            raise InputError(f"it is {fault}: {len(content):,} bytes, not {HEADER.size + size:,}")
        if zlib.crc32(parameters) != checksum:
            raise InputError("it is damaged: its checksum does not match")
        _refuse_overflow(array("h", parameters), width)
        self.width: int = width
        self.checksum: int = checksum
        # A mapping starts on a page, so no vector load straddles two cache lines.
        self.parameters = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        self.parameters.write(parameters)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Network) and self.parameters[:] == other.parameters[:]

    def __hash__(self) -> int:
        return self.checksum

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "Network":
        """The file at `path`, or the network that Zeitnot ships."""
        if path is None:
            return _shipped()
        content = read_bytes(Path(path), MAX_FILE_BYTES)
        try:
            return cls(content)
        except InputError as error:
            raise InputError(f"cannot use the network {path}: {error}") from None


@cache
def _shipped() -> Network:
    return Network.load(SHIPPED_NETWORK)


def _refuse_overflow(numbers: "array[int]", width: int) -> None:
    hidden = set(numbers[: (FEATURES + 1) * width])
    if max(map(abs, hidden)) > MAX_INPUT_WEIGHT:
        raise InputError(f"an input weight is beyond {MAX_INPUT_WEIGHT}, so a sum could overflow")
    for start in range((FEATURES + 1) * width, len(numbers) - OUTPUT_BUCKETS, width):
        sizes = list(map(abs, numbers[start : start + width]))
        if max(sizes) > MAX_OUTPUT_WEIGHT or sum(sizes) > MAX_OUTPUT_WEIGHT_SUM:
            raise InputError("its output weights are so large that a sum could overflow")
