"""The commands that play: on Lichess, and against the sandbox."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()

DEFAULT_CONFIG = Path("config.yml")

Games = Annotated[int, typer.Option(min=1, help="How many games to play.")]


@contextmanager
def _collector_paused() -> Iterator[None]:
    """What imports make lives for ever. Scanning it would slow the start, and later a move."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@app.command()
def run(
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The settings. By default ./config.yml, if it exists."),
    ] = None,
) -> None:
    """Play on Lichess, with the token in LICHESS_BOT_TOKEN."""
    with _collector_paused():
        from bot.config import load_config
        from bot.process.service import run_service, this_host

    if config is None and DEFAULT_CONFIG.exists():
        config = DEFAULT_CONFIG
    run_service(load_config(config, os.environ), this_host())


@app.command()
def demo(games: Games = 1) -> None:
    """Watch the bot play against a local stand-in for Lichess."""
    from bot.cli.demo import run_demo

    run_demo(games)


@app.command()
def sandbox(
    games: Games = 1,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
) -> None:
    """Serve the stand-in for Lichess, and challenge the bot that connects to it."""
    from bot.cli.stand_in import run_stand_in

    run_stand_in(games, port)
