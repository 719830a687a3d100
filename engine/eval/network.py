"""Loads and checks NNUE files."""

import zlib
from functools import cache, cached_property
from os import PathLike
from pathlib import Path

from engine.errors import InputError
from engine.eval.network_format import (
    HEADER,
    LAYERED_VERSION,
    MAGIC,
    MAX_OUTPUT_WEIGHT_SUM,
    SINGLE_LAYER_VERSION,
    VARIANT_NAME_BYTES,
    VARIANT_VERSION,
    Section,
    layered_sections,
    single_layer_sections,
)
from engine.kernel.nnue.architecture import BLOCK, MAX_KING_BUCKETS, MAX_WIDTH, QUEENSIDE_SQUARES
from engine.native.loader import kernel, kernel_for
from engine.native.memory import HUGE_PAGE_BYTES, allocate, prefault
from engine.text_files import read_bytes
from engine.variants import STANDARD, VARIANTS, Variant

SHIPPED_NETWORK = Path(__file__).parents[1] / "data" / "network.nn"
MAX_FILE_BYTES = 13_000_000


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
        body = memoryview(content)[HEADER.size :]
        variant, numbers = _variant_and_numbers(version, body)
        sections = _sections_of(version, width, variant, numbers)
        if len(numbers) != (size := sum(section.size for section in sections.values())):
            fault = "cut short" if len(numbers) < size else "too long"
            whole = len(content) - len(numbers) + size
            raise InputError(f"it is {fault}: {len(content):,} bytes, not {whole:,}")
        if zlib.crc32(body) != checksum:
            raise InputError("it is damaged: its checksum does not match")
        self.variant: str = variant.name
        self.width: int = width
        self.checksum: int = checksum
        # These and `for_kernel` are not part of the public API.
        self.is_layered = version == LAYERED_VERSION
        self.sections = sections
        self.arrays: dict[str, memoryview] = {}
        for name, section in sections.items():
            self.arrays[name] = _aligned_copy(numbers[: section.size], section)
            numbers = numbers[section.size :]
        _refuse_overflow(self)

    @cached_property
    def for_kernel(self) -> kernel.NnueArrays:
        return kernel_for(self.variant).NnueArrays(self.width, self.arrays)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return False
        return (self.variant, self.arrays) == (other.variant, other.arrays)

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


def _variant_and_numbers(version: int, body: memoryview) -> tuple[Variant, memoryview]:
    if version in (SINGLE_LAYER_VERSION, LAYERED_VERSION):
        return STANDARD, body
    if version != VARIANT_VERSION:
        raise InputError(f"its version is {version}, and this release reads 1 to 3")
    name = bytes(body[:VARIANT_NAME_BYTES]).rstrip(b"\0").decode(errors="replace")
    if name not in VARIANTS:
        raise InputError(f"it is for {name!r}, which is not a variant that this release plays")
    return VARIANTS[name], body[VARIANT_NAME_BYTES:]


def _sections_of(
    version: int, width: int, variant: Variant, numbers: memoryview
) -> dict[str, Section]:
    if width not in range(BLOCK, MAX_WIDTH + 1, BLOCK):
        raise InputError(f"its width of {width} is not {BLOCK}, {2 * BLOCK} ... {MAX_WIDTH}")
    if version != LAYERED_VERSION:
        return single_layer_sections(width, variant)
    if (count := 1 + max(numbers[:QUEENSIDE_SQUARES], default=0)) > MAX_KING_BUCKETS:
        raise InputError(f"it has {count} king buckets, and the limit is {MAX_KING_BUCKETS}")
    return layered_sections(width, count)


def _aligned_copy(content: memoryview, section: Section) -> memoryview:
    """A mapping starts on a page, so no vector load straddles two cache lines."""
    # The system aligns a mapping for huge pages only if it is a whole number of them.
    padding = -section.size % HUGE_PAGE_BYTES if section.size > HUGE_PAGE_BYTES else 0
    memory = allocate(section.size + padding)
    prefault(memory, len(memory))
    memory.write(content)
    numbers: memoryview = memoryview(memory)[: section.size].cast(section.number_type)  # type: ignore[call-overload]
    return numbers


def _refuse_overflow(network: Network) -> None:
    for name, section in network.sections.items():
        if section.limit and max(map(abs, set(network.arrays[name]))) > section.limit:
            what = name.replace("_", " ")
            raise InputError(f"its {what} go beyond {section.limit:,}, so a sum could overflow")
    weights = network.arrays.get("output_weights", ())
    for start in range(0, len(weights), network.width):
        if sum(map(abs, weights[start : start + network.width])) > MAX_OUTPUT_WEIGHT_SUM:
            raise InputError("its output weights are so large that a sum could overflow")
