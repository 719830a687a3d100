"""Reads text as editors really save it."""

import codecs
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError

MAX_LINE_LENGTH = 1 << 16


def _encoding_of(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in start[:2]:
        return "utf-16-le" if start[0] else "utf-16-be"
    return "utf-8-sig"


def decode_text(raw: bytes) -> str:
    """UTF-8 or UTF-16, with any line ends. Other encodings keep at least their ASCII."""
    text = raw.decode(_encoding_of(raw), errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_lines(stream: BinaryIO) -> Iterator[str]:
    """As `decode_text`, line by line as they arrive. An oversized line is cut short."""
    encoding = _encoding_of(stream.peek(2) if isinstance(stream, io.BufferedReader) else b"")
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    while line := text.readline(MAX_LINE_LENGTH):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(MAX_LINE_LENGTH)


def at_home(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise for an unknown user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, most_bytes: int) -> bytes:
    try:
        with at_home(path).open("rb") as file:
            raw = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(raw) > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes")
    return raw
