"""Reads text files in the encodings and with the line ends that editors save."""

import io
import json
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from engine.errors import InputError

MAX_LINE_LENGTH = 1 << 16

# Beautiful Soup warns that it could not decode a file that is merely empty.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def decode_text(raw: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, with or without a byte order mark, and with any line ends."""
    # The import takes longer than the rest of the engine's start, which needs no decoding.
    from bs4.dammit import UnicodeDammit

    # They are tried in turn, because a statistical guess is often wrong about a short text.
    encodings = [json.detect_encoding(raw), "windows-1252", "latin-1"]
    text = UnicodeDammit(raw, user_encodings=encodings).unicode_markup or ""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def text_lines(stream: BinaryIO) -> Iterator[str]:
    """UTF-8 or UTF-16, line by line as they arrive. An oversized line is cut short."""
    start = stream.peek(4) if isinstance(stream, io.BufferedReader) else b""
    text = io.TextIOWrapper(stream, json.detect_encoding(start), errors="replace")
    while line := text.readline(MAX_LINE_LENGTH):
        yield line
        while line and not line.endswith("\n"):
            line = text.readline(MAX_LINE_LENGTH)


def at_home(path: str | os.PathLike[str]) -> Path:
    """Expand `~` in a path. `Path.expanduser` would raise for an unknown user."""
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
