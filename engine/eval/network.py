"""Loads and checks NNUE files. docs/network.md gives the format."""

import mmap
import struct
import zlib
from array import array
from functools import cache
from os import PathLike
from pathlib import Path

from engine.errors import InputError
from engine.kernel.board.counters import COUNTER_BITS
from engine.kernel.nnue.architecture import (
    BLOCK,
    FEATURES,
    MAX_HIDDEN,
    MAX_OUTPUT_WEIGHT,
    OUTPUT_BUCKETS,
    QA,
)
from engine.text_files import read_bytes
from engine.variants import HORDE, STANDARD, THREE_CHECK, VARIANTS, Variant

MAGIC = b"ZNNETWRK"
# Version 2 is version 1 with a variant's name before the parameters. Standard chess keeps to 1.
STANDARD_VERSION, VARIANT_VERSION = 1, 2
# The magic, the version, the hidden width and the CRC-32 of all that follows.
HEADER = struct.Struct("<8sIII")
VARIANT_NAME_BYTES = 16
SHIPPED_NETWORK = Path(__file__).parents[1] / "data" / "network.nn"
MAX_FILE_BYTES = 2_000_000

# One perspective's share of the output must fit 32 bits, even with every unit fully active.
MAX_OUTPUT_WEIGHT_SUM = (2**31 - 1) // QA**2


def input_count(variant: Variant) -> int:
    return FEATURES + COUNTER_BITS * variant.has_counters


def max_input_weight(variant: Variant) -> int:
    """An accumulator value is a bias plus a weight for each active input, and must fit 16 bits."""
    # In Crazyhouse, the board and the pockets share 32 pieces.
    most_active = {HORDE: 52, THREE_CHECK: 32 + 5}.get(variant, 32)
    return (2**15 - 1) // (most_active + 1)


def parameter_count(width: int, variant: Variant = STANDARD) -> int:
    return (input_count(variant) + 1) * width + OUTPUT_BUCKETS * (2 * width + 1)


def network_file(width: int, parameters: bytes, variant: Variant = STANDARD) -> bytes:
    version, body = STANDARD_VERSION, parameters
    if not variant.is_standard:
        version = VARIANT_VERSION
        body = variant.name.encode().ljust(VARIANT_NAME_BYTES, b"\0") + parameters
    return HEADER.pack(MAGIC, version, width, zlib.crc32(body)) + body


class Network:
    """A checked NNUE, which any number of engines may share. Equal parameters compare equal.

    `variant` is python-chess's name for the one variant that it evaluates.
    """

    def __init__(self, content: bytes) -> None:
        """Read a file's bytes. Raises `InputError` if they are not a whole, valid network."""
        if isinstance(content, str | PathLike):
            raise InputError("`Network` takes a file's bytes: give a path to `Network.load`")
        if len(content) < HEADER.size or not content.startswith(MAGIC):
            raise InputError("it is not a Zeitnot network")
        _, version, width, checksum = HEADER.unpack_from(content)
        body = content[HEADER.size :]
        variant, parameters = _variant_and_parameters(version, body)
        if width not in range(BLOCK, MAX_HIDDEN + 1, BLOCK):
            raise InputError(f"its width of {width} is not {BLOCK}, {2 * BLOCK} ... {MAX_HIDDEN}")
        if len(parameters) != (size := 2 * parameter_count(width, variant)):
            fault = "cut short" if len(parameters) < size else "too long"
            whole = len(content) - len(parameters) + size
            raise InputError(f"it is {fault}: {len(content):,} bytes, not {whole:,}")
        if zlib.crc32(body) != checksum:
            raise InputError("it is damaged: its checksum does not match")
        _refuse_overflow(array("h", parameters), width, variant)
        self.variant: str = variant.name
        self.width: int = width
        self.checksum: int = checksum
        # A mapping starts on a page, so no vector load straddles two cache lines.
        self.parameters = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
        self.parameters.write(parameters)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return False
        return (self.variant, self.parameters[:]) == (other.variant, other.parameters[:])

    def __hash__(self) -> int:
        return self.checksum

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "Network":
        """The file at `path`, or the network that Zeitnot ships for standard chess."""
        if path is None:
            return shipped_network(STANDARD)
        content = read_bytes(Path(path), MAX_FILE_BYTES)
        try:
            return cls(content)
        except InputError as error:
            raise InputError(f"cannot use the network {path}: {error}") from None


@cache
def shipped_network(variant: Variant) -> Network:
    if variant.is_standard:
        return Network.load(SHIPPED_NETWORK)
    return Network.load(SHIPPED_NETWORK.parent / "variants" / f"{variant.name}.nn")


def _variant_and_parameters(version: int, body: bytes) -> tuple[Variant, bytes]:
    if version == STANDARD_VERSION:
        return STANDARD, body
    if version != VARIANT_VERSION:
        raise InputError(f"its version is {version}, and this release reads 1 and 2")
    name = body[:VARIANT_NAME_BYTES].rstrip(b"\0").decode(errors="replace")
    if name not in VARIANTS:
        raise InputError(f"it is for {name!r}, which is not a variant that this release plays")
    return VARIANTS[name], body[VARIANT_NAME_BYTES:]


def _refuse_overflow(numbers: "array[int]", width: int, variant: Variant) -> None:
    output_start, limit = (input_count(variant) + 1) * width, max_input_weight(variant)
    if max(map(abs, set(numbers[:output_start]))) > limit:
        raise InputError(f"an input weight is beyond {limit}, so a sum could overflow")
    for start in range(output_start, len(numbers) - OUTPUT_BUCKETS, width):
        sizes = list(map(abs, numbers[start : start + width]))
        if max(sizes) > MAX_OUTPUT_WEIGHT or sum(sizes) > MAX_OUTPUT_WEIGHT_SUM:
            raise InputError("its output weights are so large that a sum could overflow")
