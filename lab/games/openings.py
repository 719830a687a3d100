"""Files of start positions, one FEN or EPD a line."""

from pathlib import Path
from typing import Annotated

import typer

from engine import PositionError, parse_fen
from engine.board.fen import CHECKS
from engine.text_files import decode_text, read_bytes
from lab.errors import LabError

MAX_FILE_BYTES = 1 << 28

VariantOption = Annotated[str, typer.Option(help="Such as atomic or crazyhouse.")]


def read_positions(path: Path, variant: str = "chess") -> list[str]:
    """Each line's position, without its move counters. Blank lines and `#` comments are skipped."""
    text = decode_text(read_bytes(path, MAX_FILE_BYTES))
    positions = []
    for number, line in enumerate(text.splitlines(), start=1):
        fields = line.partition(";")[0].replace('"', " ").split()
        if not fields or fields[0].startswith("#"):
            continue
        if len(fields) < 4 or fields[0].count("/") < 7 or fields[1] not in ("w", "b"):
            raise LabError(f"{path}, line {number}: expected a FEN or an EPD, got {line[:80]!r}")
        checks = (
            list(filter(CHECKS.fullmatch, fields[4:5] + fields[6:7])) if variant == "3check" else []
        )
        positions.append(" ".join(fields[:4] + checks))
        try:
            parse_fen(positions[-1], variant=variant)
        except PositionError as error:
            raise LabError(f"{path}, line {number}: {error}") from None
    if not positions:
        raise LabError(f"{path} holds no position")
    return positions
