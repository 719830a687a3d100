"""Ties a build to the source that it was compiled from."""

import zlib
from pathlib import Path


def source_digest(kernel_folder: Path) -> int:
    sources = sorted(path for path in kernel_folder.iterdir() if path.suffix in (".py", ".h"))
    return zlib.crc32(b"\0".join(path.read_bytes() for path in sources))
