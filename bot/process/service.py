"""`zeitnot run`: the daemon, with signals, the control socket, a watchdog and the web server."""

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
from bot.common.clock import Clock
from bot.common.tasks import Scope
from bot.config import LoadedConfig
from bot.config.loader import require_token
from bot.control.server import ControlServer
from bot.daemon import Daemon, Host
from bot.process.crash_log import CrashLog
from bot.process.logs import configure_logs
from bot.process.machine import measure_machine
from bot.process.watchdog import keep_watch
from bot.store.data_dir import data_folder
from bot.web.daemon_link import DaemonLink
from bot.web.metrics import Metrics
from bot.web.server import WebServer, listen, url_of

log = structlog.get_logger()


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
    crash_log, metrics, scope = CrashLog(), Metrics(), Scope()
    host = replace(host, recover=crash_log.recover)
    daemon = Daemon(loaded.config, host, [metrics.record], loaded.assets)
    _drain_on_signal(daemon)
    scope.spawn(keep_watch(daemon.snapshot, crash_log))
    scope.spawn(ControlServer(daemon, loaded.path, url_of(listener)).serve())
    with closing(WebServer(listener, DaemonLink(daemon, host.machine), metrics)):
        await scope.run(daemon.run())


def _drain_on_signal(daemon: Daemon) -> None:
    """These are not the loop's handlers, since a second signal must work while it is stuck."""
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
