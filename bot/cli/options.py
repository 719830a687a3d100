"""Options that several of the bot's commands share, and the reading of what people type."""

import re
from pathlib import Path
from typing import Annotated

import typer

from bot.common.errors import SetupError
from bot.lichess.limits import (
    DAYS_PER_MOVE,
    FULL_GAME_ID_LENGTH,
    GAME_ID_LENGTH,
    read_clock,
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


def config_or_default(config: Path | None) -> Path | None:
    return config or (DEFAULT_CONFIG if DEFAULT_CONFIG.exists() else None)


def read_clock_option(text: str) -> tuple[int, int]:
    try:
        clock = read_clock(text)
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


def read_variant(name: str) -> str:
    from bot.lichess.variants import VARIANTS

    if not (key := {key.casefold(): key for key in VARIANTS}.get(name.strip().casefold())):
        raise SetupError(f"--variant: {name!r} is not one of {', '.join(VARIANTS)}")
    return key


def read_game_id(id_or_url: str) -> str:
    game_id = last_part(re.sub(r"/(white|black)\b", "", id_or_url))
    return game_id[:GAME_ID_LENGTH] if len(game_id) == FULL_GAME_ID_LENGTH else game_id


def last_part(name_or_url: str) -> str:
    """Return a user's name or an arena's id, which may be pasted as an address."""
    path = re.split(r"[?#]", name_or_url.strip())[0]
    last = path.rstrip("/").rpartition("/")[2].removeprefix("@")
    # SQLite refuses an argument that was typed in another encoding.
    return last.encode(errors="replace").decode()
