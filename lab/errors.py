"""How a lab command reports a mistake."""

import sys
from collections.abc import Callable

import typer

from engine import InputError


class LabError(Exception):
    """A mistake in a call or a file. The message gives the cause and the fix."""


def run_command(command: Callable[..., None]) -> None:
    """Run `command` as a program that exits with 2, and no traceback, on a mistake."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command()(command)
    try:
        app()
    except (LabError, InputError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
