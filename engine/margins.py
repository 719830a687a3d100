"""The search's margins. `engine/kernel/margins.py` names them."""

import tomllib
from functools import cache
from pathlib import Path

SHIPPED_MARGINS = Path(__file__).parent / "data" / "margins.toml"


@cache
def shipped_margins() -> dict[str, int]:
    return tomllib.loads(SHIPPED_MARGINS.read_text())
