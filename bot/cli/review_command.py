"""`zeitnot review`."""

import json
import sys
from typing import TYPE_CHECKING, Annotated

import typer

import engine
from bot.cli.options import WhichAccount, WhichConfig
from bot.common.errors import SetupError
from bot.common.text import printable

if TYPE_CHECKING:
    from collections.abc import Callable

    from engine.board.pgn import ReadGame

app = typer.Typer()


@app.command()
def review(
    source: Annotated[
        str,
        typer.Argument(
            metavar="FILE|GAME_ID|-", help="A PGN file, a recorded game, or `-` for the input."
        ),
    ],
    as_pgn: Annotated[
        bool, typer.Option("--pgn", help="Print the games, annotated as Lichess does.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one object for each game.")
    ] = False,
    rating: Annotated[
        int | None,
        typer.Option(min=600, max=2400, help="The players' rating, in place of the games' own."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose errors to sum up, after many games.")
    ] = None,
    account: WhichAccount = None,
    config: WhichConfig = None,
) -> None:
    """Say what went wrong in a game, and why."""
    from bot.cli import review_view
    from bot.cli.review_habits import Habits
    from bot.cli.review_pgn import annotated
    from bot.cli.review_sources import read_source
    from engine.board.pgn import read_game
    from engine.board.pgn_games import split_games

    if as_pgn and as_json:
        raise SetupError("choose --pgn or --json, not both")
    if not (games := list(split_games(read_source(source, account, config)))):
        raise SetupError(f"{'the input' if source == '-' else source} has no game in it")
    habits, has_failed = Habits(), False
    for number, game in enumerate(games, start=1):
        try:
            read = read_game(None, game.text, game.first_line)
            with review_view.progress_bar(number, len(games)) as on_progress:
                reviewed = _review(read, rating, on_progress)
        except engine.InputError as error:
            where = f"game {number}, from line {game.first_line}"
            print(printable(f"error: {where}: {error}"), file=sys.stderr)
            has_failed = True
            continue
        for notice in read.notices:
            print(printable(f"notice: game {number}: {notice}"), file=sys.stderr)
        if as_json:
            fields = {"game": number, "tags": read.written_tags} | reviewed.as_dict()
            print(json.dumps(fields, separators=(",", ":")), flush=True)
        elif as_pgn:
            print(annotated(read, reviewed), flush=True)
        else:
            review_view.print_report(read, reviewed, number if len(games) > 1 else None)
            habits.add(read, reviewed, number)
    if len(games) > 1 and not (as_pgn or as_json):
        print(*habits.lines(player), sep="\n")
    raise typer.Exit(2 if has_failed else 0)


def _review(
    read: "ReadGame", rating: int | None, on_progress: "Callable[[float], None]"
) -> "engine.Review":
    if not read.board.move_stack:
        raise engine.InputError("there are no moves here")
    return engine.review(read.as_game(), rating=rating, on_progress=on_progress)
