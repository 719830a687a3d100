"""The commands that set the bot up and let it play: on Lichess, and against the sandbox."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.options import DEFAULT_CONFIG, ConfigFile, config_or_default

app = typer.Typer()

Games = Annotated[int, typer.Option(min=1, help="How many games to play.")]


@app.command()
def init(
    config: Annotated[
        Path, typer.Option(metavar="FILE", help="The config to write. One that exists is kept.")
    ] = DEFAULT_CONFIG,
    url: Annotated[str | None, typer.Option(help="The server, if it is not Lichess.")] = None,
    upgrade: Annotated[
        bool, typer.Option("--upgrade", help="Agree to make it a bot account, for good.")
    ] = False,
    purpose: Annotated[
        Literal["people", "strength"] | None,
        typer.Option("--for", help="What a new config is for. Without a terminal, strength."),
    ] = None,
) -> None:
    """Set a bot up: its account, its token and its config."""
    from bot.cli.setting_up import run_init

    run_init(config, url, upgrade, purpose)


@app.command()
def check(
    config: ConfigFile = None,
    offline: Annotated[bool, typer.Option("--offline", help="Do not try the token.")] = False,
    game: Annotated[
        str | None,
        typer.Option(
            metavar="WORDS", help="Show what applies to one game, as in 'bot rated 3+2 @ann'."
        ),
    ] = None,
) -> None:
    """Check the config, any external engine and the token, and print the settings in effect."""
    from bot.cli.check_command import run_check

    run_check(config_or_default(config), offline, game)


@app.command()
def run(
    config: ConfigFile = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Log each request and event too.")
    ] = False,
) -> None:
    """Play on Lichess."""
    from bot.config import load_config
    from bot.process.logs import queue_logs
    from bot.process.service import run_service, this_host

    queue_logs()
    run_service(load_config(config_or_default(config), os.environ), this_host(), verbose)


@app.command()
def demo(
    games: Games = 1,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take `engine` from this file.")
    ] = None,
) -> None:
    """Watch the bot play against a local stand-in for Lichess."""
    from bot.cli.demo import run_demo

    run_demo(games, config)


@app.command()
def play(
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take `engine` and `web` from this file.")
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 takes a free one.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
) -> None:
    """Play against the bot in your browser, with no account."""
    from bot.play.server import run_play

    run_play(config, port, browser)


@app.command()
def sandbox(
    games: Games = 1,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 0,
    new_account: Annotated[
        bool, typer.Option("--new-account", help="Begin with an account for `zeitnot init`.")
    ] = False,
    stay: Annotated[
        bool, typer.Option("--stay", help="Stay up after the games, until Ctrl-C.")
    ] = False,
) -> None:
    """Serve the stand-in for Lichess, and challenge the bot that connects to it."""
    from bot.cli.sandbox_command import run_sandbox

    run_sandbox(games, port, new_account, stay)
