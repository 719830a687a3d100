"""The web server, which has a thread and a loop of its own.

So it cannot hold up a move, and it still answers when the daemon's loop does not.
"""

import asyncio
import errno
import socket
import threading
from concurrent.futures import Future

import structlog

from bot.common.errors import SetupError
from bot.config import WebSettings
from bot.web.app import serving
from bot.web.daemon_link import DaemonLink
from bot.web.metrics import Metrics

DEFAULT_PORT = 8724
# Callers who wait to be accepted take none of our files.
BACKLOG = 1024


def listen(settings: WebSettings) -> socket.socket:
    """If the default port is taken, use a free one. A configured port is never changed."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    port = DEFAULT_PORT if settings.port is None else settings.port
    try:
        return socket.create_server((settings.host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        if settings.port is None and error.errno == errno.EADDRINUSE:
            return socket.create_server((settings.host, 0), family=family, backlog=BACKLOG)
        problem = f"cannot listen on {settings.host}, port {port}: {error.strerror}"
        raise SetupError(f"{problem}. Change web.host or web.port.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


class WebServer:
    def __init__(self, listener: socket.socket, link: DaemonLink, metrics: Metrics) -> None:
        self._listener = listener
        self._link = link
        self._metrics = metrics
        self._stopped: Future[None] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve()), name="web")
        (host, port), url = listener.getsockname()[:2], url_of(listener)
        structlog.get_logger().info("serving the pages and metrics", url=url, host=host, port=port)
        self._thread.start()

    def close(self) -> None:
        self._stopped.set_result(None)
        self._thread.join()

    async def _serve(self) -> None:
        async with serving(self._listener, self._link, self._metrics):
            await asyncio.wrap_future(self._stopped)
