"""Runs the sandbox, the daemon and the pages on one loop, until Ctrl-C."""

import logging
import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import SecretStr

import engine
from bot.common.errors import SetupError
from bot.config import ChallengeSettings, Config, GreetingSettings, LoadedConfig, load_config
from bot.config.engine import DrawOrResignSettings
from bot.config.loader import WEB_VARIABLES
from bot.config.model import CorrespondenceSettings
from bot.config.online import OnlineSettings
from bot.daemon import Daemon, Host
from bot.lichess.limits import DAY_S, SPEEDS
from bot.lichess.variants import VARIANTS
from bot.model.strength import Strength
from bot.play.human_player import PERSON
from bot.play.page import play_page
from bot.play.saved_game import FILE_NAME
from bot.play.session import PlaySession
from bot.process.logs import configure_logs, queue_logs
from bot.process.service import this_host
from bot.sandbox import Sandbox
from bot.sandbox.rules import MAX_PLIES
from bot.sandbox.series import BOT
from bot.store.data_dir import holding, play_root
from bot.web.app import serving
from bot.web.daemon_link import DaemonLink
from bot.web.metrics import Metrics
from bot.web.server import listen, url_of

UNLIMITED_MOVE_S = 2
DRAWS = DrawOrResignSettings(offer_draw_enabled=True, offer_draw_score=15, offer_draw_pieces=16)
GREETING = GreetingSettings(
    hello="Good luck! I play at {rating}. Say !easier or !harder to change that, or !help.",
    goodbye="Good game!",
    turning_point=True,
)


def run_play(config: Path | None, port: int | None, opens_browser: bool) -> None:
    queue_logs()
    environment = {key: os.environ.get(key, "") for key in WEB_VARIABLES.values()}
    if port is not None:
        environment[WEB_VARIABLES["port"]] = str(port)
    loaded = load_config(config, environment)
    loaded = replace(loaded, assets=loaded.assets.without_rules())
    engine.processor_level()  # A missing kernel fails here, and not in the game.
    # A shell starts a background job with SIGINT ignored, and SIGTERM would skip the clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with (
        listen(loaded.config.web) as listener,
        _data_folder() as folder,
        suppress(KeyboardInterrupt),
    ):
        host = replace(this_host(), data_folder=folder, counts_requests=False)
        host.clock.run(_serve(loaded, host, listener, opens_browser))


@contextmanager
def _data_folder() -> Iterator[Path]:
    """Two daemons cannot share their records, so a second `zeitnot play` keeps none."""
    with ExitStack() as stack:
        try:
            stack.enter_context(holding(folder := play_root()))
        except SetupError:
            print(
                "notice: another `zeitnot play` runs, so this one keeps no games", file=sys.stderr
            )
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="zeitnot-play-")))
        yield folder


def config_for_play(given: Config, url: str, token: str) -> Config:
    """Set the bot to take any game and any takeback, and to wait as long as a person needs."""
    draws = given.engine.draw_or_resign if given.engine.draw_or_resign.is_on else DRAWS
    offline = {"online_moves": OnlineSettings(), "draw_or_resign": draws}
    return Config(
        url=url,
        token=SecretStr(token),
        abort_time=DAY_S,
        max_takebacks_accepted=MAX_PLIES,
        challenge=ChallengeSettings(time_controls=SPEEDS[1:], variants=tuple(VARIANTS)),
        correspondence=CorrespondenceSettings(move_time=UNLIMITED_MOVE_S, disconnect_time=DAY_S),
        greeting=GREETING,
        engine=given.engine.model_copy(update=offline),
        web=given.web,
    )


async def _serve(
    loaded: LoadedConfig, host: Host, listener: socket.socket, opens_browser: bool
) -> None:
    async with Sandbox(host.clock) as sandbox:
        token, metrics = sandbox.site.issue_token(BOT), Metrics()
        configure_logs(token, logging.ERROR)
        config = config_for_play(loaded.config, sandbox.url, token)
        daemon = Daemon(config, host, [metrics.record], loaded.assets)
        await daemon.require_engines()

        def set_strength(strength: Strength) -> None:
            daemon.forget_chosen_strength(PERSON.id)
            settings = config.engine.model_copy(update=asdict(strength))
            daemon.reload(config.model_copy(update={"engine": settings}), loaded.assets)

        saved_in = host.data_folder / FILE_NAME
        session = PlaySession(sandbox.site, host.clock, daemon.snapshot, set_strength, saved_in)
        session.resume()
        async with serving(listener, DaemonLink(daemon, host.machine), metrics, play_page(session)):
            url = f"{url_of(listener)}/play"
            print(f"Play at {url}\nPress Ctrl-C to stop.", flush=True)
            if opens_browser:
                # A browser in the terminal returns only when it is closed.
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            with closing(session):
                await daemon.run()
