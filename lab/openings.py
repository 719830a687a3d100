"""Files of start positions, one FEN or EPD a line."""

import codecs
from pathlib import Path

from lab.errors import LabError


def read_positions(path: Path) -> list[str]:
    """The four position fields of each line. Blank lines and `#` comments are skipped."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise LabError(f"cannot read {path}: {error.strerror}") from None
    is_utf16 = raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = raw.decode("utf-16" if is_utf16 else "utf-8-sig", errors="replace")
    positions = []
    for number, line in enumerate(text.splitlines(), start=1):
        fields = line.partition(";")[0].replace('"', " ").split()
        if not fields or fields[0].startswith("#"):
            continue
        if len(fields) < 4 or fields[0].count("/") != 7 or fields[1] not in ("w", "b"):
            raise LabError(f"{path}, line {number}: expected a FEN or an EPD, got {line[:80]!r}")
        positions.append(" ".join(fields[:4]))
    if not positions:
        raise LabError(f"{path} holds no position")
    return positions
