"""`zeitnot demo`: the real daemon and the sandbox, in one process and on one screen."""

import asyncio
import logging
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

import engine
from bot.cli.demo_display import Display, LiveBoard, PlainLines
from bot.cli.setting_up import remark_on
from bot.common.tasks import Scope
from bot.config import Config, LoadedConfig, load_config
from bot.daemon import Daemon, Host
from bot.process.logs import configure_logs
from bot.process.service import this_host
from bot.sandbox import Game, Sandbox
from bot.sandbox.series import BOT, describe_result, series

FRAME_S = 0.1


def run_demo(games: int, config: Path | None) -> None:
    loaded = load_config(config, {})
    remark_on(loaded)
    engine.processor_level()  # A missing kernel fails here, and not in the game.
    with TemporaryDirectory(prefix="zeitnot-demo-") as folder:
        host = replace(this_host(), data_folder=Path(folder), counts_requests=False)
        host.clock.run(demonstrate(host, games, loaded))


async def demonstrate(host: Host, games: int, loaded: LoadedConfig) -> None:
    async with Sandbox(host.clock) as sandbox:
        token = sandbox.site.issue_token(BOT)
        # An author wants to see why their engine failed.
        configure_logs(token, logging.WARNING if loaded.assets.program else logging.ERROR)
        offline = loaded.config.engine.changed({"online_moves": None})
        daemon = Daemon(
            Config(url=sandbox.url, token=SecretStr(token), engine=offline),
            host,
            assets=loaded.assets.without_rules(),
        )
        await daemon.require_engines()
        scope = Scope()
        scope.spawn(_show_series(sandbox, daemon, games))
        await scope.run(daemon.run())


async def _show_series(sandbox: Sandbox, daemon: Daemon, games: int) -> None:
    print(f"Zeitnot plays a sparring partner on a stand-in for Lichess at {sandbox.url}.")
    async for game in series(sandbox.site, games):
        display = LiveBoard(game) if sys.stdout.isatty() else PlainLines(game)
        with closing(display):
            await _show_game(game, daemon, display)
        print(describe_result(game), flush=True)
    daemon.drain()


async def _show_game(game: Game, daemon: Daemon, display: Display) -> None:
    def draw() -> None:
        snapshot = daemon.snapshot()
        views = (view for view in snapshot.games if view.id == game.id) if snapshot else ()
        display.draw(next((view.search for view in views), None))

    game.watchers.append(draw)
    while not game.is_over:
        draw()
        await asyncio.sleep(FRAME_S)
