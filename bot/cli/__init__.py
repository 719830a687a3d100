"""The `zeitnot` command. Each command imports what it needs when it runs."""

import io
import sys
from typing import Annotated, NoReturn

import typer

import engine
from bot.cli import bot_commands, engine_commands, games_command, operator_commands, review_command
from bot.common.errors import CommandError, SetupError
from bot.common.text import printable
from bot.process.standard_error import open_closed_streams

app = typer.Typer(
    help="A Lichess bot with its own chess engine inside.",
    add_completion=False,
    no_args_is_help=True,
    # With Rich, Typer shows every flag as an option that takes a <bool>.
    rich_markup_mode=None,
    context_settings={"max_content_width": 100},
    pretty_exceptions_enable=False,
)
app.add_typer(bot_commands.app)
app.add_typer(operator_commands.app)
app.add_typer(games_command.app)
app.add_typer(review_command.app)
app.add_typer(engine_commands.app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"zeitnot {engine.__version__} ({engine.processor_level()})")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Show the version and the processor level in use.",
        ),
    ] = False,
) -> None:
    pass


def main() -> None:
    open_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name or a greeting may not fit the locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (SetupError, engine.InputError) as error:
        _fail(error, 2)
    except (CommandError, engine.BuildError) as error:
        _fail(error, 1)


def _fail(error: Exception, status: int) -> NoReturn:
    """The message may quote a server or a file, so it is made printable."""
    print(*map(printable, f"error: {error}".split("\n")), sep="\n", file=sys.stderr)
    sys.exit(status)
