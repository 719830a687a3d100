"""The search's margins. `engine/kernel/margins.py` names them."""

import tomllib
from functools import cache
from pathlib import Path

SHIPPED_MARGINS = Path(__file__).parent / "data" / "margins.toml"


@cache
def shipped_margins(evaluation: str) -> dict[str, int]:
    """Each evaluation has its own, since they differ in scale and in reliability."""
    margins: dict[str, int] = tomllib.loads(SHIPPED_MARGINS.read_text())[evaluation]
    return margins
