"""`zeitnot games`."""

import re
import time
from contextlib import closing
from datetime import datetime
from typing import Annotated, Literal

import typer

from bot.cli.options import WhichAccount, WhichConfig, last_part, read_game_id, read_variant
from bot.common.errors import CommandError, SetupError
from bot.lichess.limits import DAY_S

app = typer.Typer()

LISTED_GAMES = 20

_ANY_CASE = typer.Option(case_sensitive=False)
_UNITS_S = {"h": 3600, "d": DAY_S, "w": 7 * DAY_S}

Speed = Literal["bullet", "blitz", "rapid", "classical", "correspondence"]
Grouping = Literal["speed", "opponent", "variant", "color", "day", "month", "level", "engine"]


@app.command()
def games(
    game: Annotated[str | None, typer.Argument(help="One game's id or address.")] = None,
    opponent: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    result: Annotated[Literal["win", "draw", "loss", "aborted"] | None, _ANY_CASE] = None,
    speed: Annotated[Speed | None, _ANY_CASE] = None,
    variant: Annotated[str | None, typer.Option(metavar="NAME", help="Such as chess960.")] = None,
    color: Annotated[Literal["white", "black"] | None, _ANY_CASE] = None,
    rated: Annotated[bool | None, typer.Option("--rated/--casual")] = None,
    bots: Annotated[bool | None, typer.Option("--bots/--people")] = None,
    since: Annotated[
        str | None, typer.Option(metavar="WHEN", help="2026-03-01, or an age: 12h, 7d, 4w.")
    ] = None,
    before: Annotated[str | None, typer.Option(metavar="WHEN")] = None,
    last: Annotated[
        int | None,
        typer.Option(
            min=0, max=10**9, help="Only the latest so many. A table shows 20 by default."
        ),
    ] = None,
    by: Annotated[
        Grouping | None,
        typer.Option(case_sensitive=False, help="Sum up by this, and list no game."),
    ] = None,
    form: Annotated[
        Literal["table", "pgn", "csv", "json"], typer.Option("--format", case_sensitive=False)
    ] = "table",
    account: WhichAccount = None,
    config: WhichConfig = None,
) -> None:
    """List, sum up and export the recorded games. The bot need not be running."""
    import sqlite3

    from bot.cli import games_view as view
    from bot.store import data_dir
    from bot.store.archive import Archive, Selection
    from bot.store.schema import FILE_NAME

    if by and form == "pgn":
        raise SetupError("sums are not games, so --by does not go with --format pgn")
    selection = Selection(
        id=game and read_game_id(game),
        opponent=opponent and last_part(opponent),
        result=result,
        speed=speed,
        variant=variant and read_variant(variant),
        color=color,
        rated=rated,
        against_bots=bots,
        since=read_moment(since, "--since"),
        before=read_moment(before, "--before"),
    )
    folder = data_dir.find_folder(account, config, lambda folder: (folder / FILE_NAME).exists())
    if folder is None:
        raise CommandError(f"{'no such bot' if account or config else 'no bot'} has run here yet")
    try:
        with closing(Archive(folder)) as archive:
            if by:
                view.print_totals(archive.totals(selection, by), by, form, last)
            elif form == "table":
                view.print_table(archive, selection, LISTED_GAMES if last is None else last)
            else:
                view.export(archive, selection, last, form, f"https://{folder.parent.name}")
    except sqlite3.Error as error:
        raise CommandError(f"cannot read {folder / FILE_NAME}: {error}") from None


def read_moment(text: str | None, option: str) -> float | None:
    """A date without a zone is in local time."""
    if text is None:
        return None
    if age := re.fullmatch(r"(\d{1,6}) ?([hdw])", text.strip().lower()):
        return time.time() - int(age[1]) * _UNITS_S[age[2]]
    try:
        return datetime.fromisoformat(text.strip()).timestamp()
    except (ValueError, OverflowError):
        forms = "a date as 2026-03-01, with a time if you like, or an age as 12h, 7d or 4w"
        raise SetupError(f"{option}: give {forms}, not {text!r}") from None
