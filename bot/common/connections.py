"""Accepts connections within limits, so that callers cannot use up the files that games need.

asyncio's own server accepts all that come. The control socket has the same need as the pages.
"""

import asyncio
import resource
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn

# One server's connections take at most this share of the limit on open files.
SHARE_OF_FILES = 1 / 8
# A pause after each caller leaves the GIL to the games, and gives the caller time to send.
ACCEPT_PAUSE_S = 0.001
RETRY_PAUSE_S = 0.1


@dataclass
class _Connection:
    socket: socket.socket
    timeout: asyncio.TimerHandle | None = None  # None while it is exempt

    def end(self) -> None:
        """The transport then reads the end, and closes. An abort could strand a `sendfile`."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)


class Connections:
    """A connection ends when its time is up, or when a new caller needs its place."""

    def __init__(self, most: int, timeout_s: float) -> None:
        files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        is_limited = files != resource.RLIM_INFINITY
        self._most = min(most, int(files * SHARE_OF_FILES)) if is_limited else most
        self._timeout_s = timeout_s
        self._open: dict[int, _Connection] = {}  # by descriptor, the least recently used first

    async def accept(
        self, listener: socket.socket, connect: Callable[[socket.socket], Awaitable[object]]
    ) -> NoReturn:
        """`connect` gives the socket to a transport, which is then the one to close it."""
        listener.setblocking(False)
        while True:
            try:
                accepted, _ = await asyncio.get_running_loop().sock_accept(listener)
                await self._admit(accepted, connect)
            # The caller has left already, or the process has no file to spare.
            except OSError:
                await asyncio.sleep(RETRY_PAUSE_S)
            await asyncio.sleep(ACCEPT_PAUSE_S)

    @property
    def is_crowded(self) -> bool:
        return self._count_open() > self._most / 4

    def restart_timeout(self, transport: asyncio.BaseTransport | None) -> None:
        if connection := self._find(transport):
            self._start_timeout(connection)

    def exempt(self, transport: asyncio.BaseTransport | None) -> None:
        """Until `restart_timeout`, the connection has no time limit and is closed last."""
        if connection := self._find(transport):
            _stop_timeout(connection)

    async def _admit(
        self, accepted: socket.socket, connect: Callable[[socket.socket], Awaitable[object]]
    ) -> None:
        try:
            while self._count_open() >= self._most:
                min(self._open.values(), key=lambda each: each.timeout is None).end()
                await asyncio.sleep(ACCEPT_PAUSE_S)
            self._start_timeout(_Connection(accepted))
            await connect(accepted)
        except BaseException:
            accepted.close()
            raise

    def _count_open(self) -> int:
        for descriptor in [key for key, each in self._open.items() if each.socket.fileno() < 0]:
            _stop_timeout(self._open.pop(descriptor))
        return len(self._open)

    def _find(self, transport: asyncio.BaseTransport | None) -> _Connection | None:
        return self._open.get(transport.get_extra_info("socket").fileno()) if transport else None

    def _start_timeout(self, connection: _Connection) -> None:
        _stop_timeout(connection)
        connection.timeout = asyncio.get_running_loop().call_later(self._timeout_s, connection.end)
        self._open.pop(descriptor := connection.socket.fileno(), None)
        self._open[descriptor] = connection


def _stop_timeout(connection: _Connection) -> None:
    if connection.timeout:
        connection.timeout.cancel()
    connection.timeout = None
