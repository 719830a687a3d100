"""The web server, in a thread and a loop of its own: it cannot hold up a move, and it still
answers when the daemon's loop does not.
"""

import asyncio
import errno
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future

import structlog

from bot.config import WebSettings
from bot.errors import SetupError
from bot.snapshot import Snapshot
from bot.web.metrics import Metrics

DEFAULT_PORT = 8724
ANSWER_TIMEOUT_S = 2.0


def listen(settings: WebSettings) -> socket.socket:
    """The default port gives way to a free one. A configured port never does."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    port = DEFAULT_PORT if settings.port is None else settings.port
    try:
        return socket.create_server((settings.host, port), family=family)
    except OSError as error:
        if settings.port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((settings.host, 0), family=family)
        problem = f"cannot listen on {settings.host}, port {port}: {error.strerror}"
        raise SetupError(f"{problem}. Change web.host or web.port.") from None


class WebServer:
    """Make it on the daemon's loop, where `snapshot` will be called."""

    def __init__(
        self, listener: socket.socket, snapshot: Callable[[], Snapshot | None], metrics: Metrics
    ) -> None:
        self._listener = listener
        self._snapshot = snapshot
        self._metrics = metrics
        self._daemon_loop = asyncio.get_running_loop()
        self._stopped: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="web")

    def start(self) -> None:
        host, port = self._listener.getsockname()[:2]
        structlog.get_logger().info("serving /healthz and /metrics", host=host, port=port)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set_result(None)
        if self._thread.is_alive():
            self._thread.join()

    async def _serve(self) -> None:
        from aiohttp import web

        from bot.web.app import make_app

        app = make_app(self._look, self._metrics)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.SockSite(runner, self._listener).start()
            await asyncio.wrap_future(self._stopped)
        finally:
            await runner.cleanup()

    async def _look(self) -> Snapshot | None:
        async def take() -> Snapshot | None:
            return self._snapshot()

        answer = asyncio.run_coroutine_threadsafe(take(), self._daemon_loop)
        return await asyncio.wait_for(asyncio.wrap_future(answer), ANSWER_TIMEOUT_S)
