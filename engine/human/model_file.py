"""Loads and checks the move predictor's parameters. docs/human.md gives the format."""

import struct
import zlib
from functools import cache
from pathlib import Path

from engine.errors import InputError
from engine.kernel.human.architecture import HUMAN_PARAMETERS

MAGIC = b"ZNHUMANS"
FORMAT_VERSION = 1
# The magic, the version, and the CRC-32 of the parameters.
HEADER = struct.Struct("<8sII")
FILE_BYTES = HEADER.size + 2 * HUMAN_PARAMETERS
SHIPPED_MODEL = Path(__file__).parents[1] / "data" / "human.nn"


def model_file(parameters: bytes) -> bytes:
    return HEADER.pack(MAGIC, FORMAT_VERSION, zlib.crc32(parameters)) + parameters


def read_parameters(content: bytes) -> bytearray:
    """Any numbers are safe in the kernel, so only the file's wholeness is checked."""
    if len(content) < HEADER.size or not content.startswith(MAGIC):
        raise InputError("it is not a model of people's moves")
    _, version, checksum = HEADER.unpack_from(content)
    if version != FORMAT_VERSION:
        raise InputError(f"its version is {version}, and this release reads {FORMAT_VERSION}")
    if len(content) != FILE_BYTES:
        raise InputError(f"it has {len(content):,} bytes, not {FILE_BYTES:,}")
    parameters = bytearray(memoryview(content)[HEADER.size :])
    if zlib.crc32(parameters) != checksum:
        raise InputError("it is damaged: its checksum does not match")
    return parameters


@cache
def shipped_parameters() -> bytearray:
    try:
        return read_parameters(SHIPPED_MODEL.read_bytes())
    except (InputError, OSError) as error:
        raise InputError(f"cannot use {SHIPPED_MODEL}, so install again: {error}") from None
