"""Options that several of the bot's commands share, and the reading of what people type."""

import re
from pathlib import Path
from typing import Annotated

import typer

from bot.common.errors import SetupError
from bot.lichess.limits import (
    DAYS_PER_MOVE,
    INCREMENTS_S,
    INITIAL_TIMES_S,
    require_offered,
    speed_of,
)

DEFAULT_CONFIG = Path("config.yml")

ConfigFile = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The settings. By default ./config.yml, if it exists."),
]
WhichAccount = Annotated[
    str | None, typer.Option(metavar="NAME", help="Which bot, if there are several.")
]
WhichConfig = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Which bot, by the config that it was run with.")
]

_FRACTIONS = {"¼": "0.25", "½": "0.5", "¾": "0.75", "1/4": "0.25", "1/2": "0.5", "3/4": "0.75"}


def config_or_default(config: Path | None) -> Path | None:
    return config or (DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None)


def read_clock(text: str) -> tuple[int, int]:
    """Read minutes and increment as players write them, such as 3+2, into seconds."""
    minutes, _, increment = (part.strip() for part in text.replace("|", "+").partition("+"))
    minutes, increment = _FRACTIONS.get(minutes, minutes).replace(",", "."), increment or "0"
    if not re.fullmatch(r"\d{0,6}\.?\d{1,6}\+\d{1,6}", f"{minutes}+{increment}"):
        raise SetupError(f"--clock: give minutes and seconds of increment, as in 3+2, not {text!r}")
    try:
        clock = (
            round(60 * require_offered(float(minutes), [s / 60 for s in INITIAL_TIMES_S], "min")),
            require_offered(int(increment), INCREMENTS_S, "s of increment"),
        )
    except ValueError as error:
        raise SetupError(f"--clock: {error}") from None
    if speed_of(*clock) == "ultraBullet":
        raise SetupError("--clock: Lichess does not let bots play ultraBullet; use 0.5+0 or 0+1")
    return clock


def read_days(days: int) -> int:
    try:
        return require_offered(days, DAYS_PER_MOVE, "days")
    except ValueError as error:
        raise SetupError(f"--days: {error}") from None


def last_part(name_or_url: str) -> str:
    """Return a user's name or an arena's id, which may be pasted as an address."""
    path = re.split(r"[?#]", name_or_url.strip())[0]
    last = path.rstrip("/").rpartition("/")[2].removeprefix("@")
    # SQLite refuses an argument that was typed in another encoding.
    return last.encode(errors="replace").decode()
