"""`zeitnot run`: the daemon, with signals, orders, a watchdog and the web server around it."""

import asyncio
import logging
import os
import signal
import socket
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import structlog

import engine
from bot.clock import Clock
from bot.config import LoadedConfig
from bot.config.loader import require_token
from bot.daemon import Daemon, Host
from bot.home import data_folder
from bot.process.black_box import BlackBox
from bot.process.control import Control
from bot.process.logs import configure_logs
from bot.process.machine import measure_machine
from bot.process.watchdog import keep_watch
from bot.tasks import Scope
from bot.web.link import DaemonLink
from bot.web.metrics import Metrics
from bot.web.server import WebServer, listen, url_of

log = structlog.get_logger()

WEB_DELAY_S = 0.5


def this_host() -> Host:
    return Host(Clock(), measure_machine(), data_folder())


def run_service(loaded: LoadedConfig, host: Host, is_verbose: bool = False) -> None:
    config = loaded.config
    configure_logs(require_token(config), logging.DEBUG if is_verbose else logging.INFO)
    # This loads the kernel, so that a missing one fails now and not in the first game.
    log.info("starting", version=engine.__version__, processor=engine.processor_level())
    for notice in loaded.notices:
        log.info(notice)
    for warning in loaded.warnings:
        log.warning(warning)
    with listen(config.web) as listener:
        host.clock.run(_serve(loaded, host, listener))
    log.info("stopped")


async def _serve(loaded: LoadedConfig, host: Host, listener: socket.socket) -> None:
    box, metrics, scope = BlackBox(), Metrics(), Scope()
    host = replace(host, recover=box.recover)
    daemon = Daemon(loaded.config, host, [metrics.record], loaded.equipment)
    _drain_on_signal(daemon)
    scope.spawn(keep_watch(daemon.snapshot, box))
    scope.spawn(Control(daemon, loaded.path, url_of(listener)).serve())
    with closing(WebServer(listener, DaemonLink(daemon, host.machine), metrics)) as web:
        scope.spawn(_start_web_once_online(web, daemon))
        await scope.run(daemon.run())


async def _start_web_once_online(web: WebServer, daemon: Daemon) -> None:
    """Importing aiohttp would delay the games of a restart. The socket queues early callers."""
    steps = 25
    for _ in range(steps):
        if (snapshot := daemon.snapshot()) and snapshot.connected:
            break
        await asyncio.sleep(WEB_DELAY_S / steps)
    web.start()


def _drain_on_signal(daemon: Daemon) -> None:
    """Python's own handlers, not the loop's: the second must work when the loop is stuck."""
    loop = asyncio.get_running_loop()

    def on_first(_number: int, _frame: object) -> None:
        _handle_signals(on_second)
        if not loop.is_closed():
            loop.call_soon_threadsafe(drain)

    def drain() -> None:
        log.info("finishing the running games; signal again to leave at once")
        daemon.drain()

    def on_second(_number: int, _frame: object) -> None:
        os._exit(1)

    _handle_signals(on_first)


def _handle_signals(handler: Callable[[int, object], None]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
