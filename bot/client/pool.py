"""Keeps connections open between requests, and holds each request to its deadline."""

import asyncio
from typing import Any

from bot.client.connection import Connection, Request, Server
from bot.client.errors import NoAnswerError, UnavailableError
from bot.common.clock import Clock

# Routers forget an idle connection without telling either end.
LONGEST_IDLE_S = 50.0
# A move's echo often overtakes its answer and cancels the request. Cutting the connection then
# would cost the next move a TLS handshake.
CANCEL_GRACE_S = 1.0


class ConnectionPool:
    def __init__(self, server: Server, clock: Clock) -> None:
        self._server = server
        self._clock = clock
        self._idle: dict[Connection, float] = {}
        self._busy: dict[Connection, asyncio.Future[Any]] = {}

    async def call(self, request: Request, timeout_s: float) -> Any:
        connection = self._take()
        reply = self._busy[connection] = connection.call(request)
        reply.add_done_callback(lambda _: self._put_back(connection))
        try:
            await asyncio.wait([reply], timeout=timeout_s)
        except asyncio.CancelledError:
            connection.allow_connecting(False)
            asyncio.get_running_loop().call_later(CANCEL_GRACE_S, reply.cancel)
            raise
        if reply.done() and not reply.cancelled():
            return reply.result()
        reply.cancel()
        # Whatever silenced this connection has probably silenced the others.
        self._close_idle(longer_than_s=0)
        raise NoAnswerError(f"no answer in {timeout_s:.1f} s")

    def close(self) -> None:
        self._close_idle(longer_than_s=0)
        while self._busy:
            connection, reply = self._busy.popitem()
            if not reply.cancel() and not reply.cancelled():
                reply.exception()
            connection.close()

    def _take(self) -> Connection:
        self._close_idle(LONGEST_IDLE_S)
        return self._idle.popitem()[0] if self._idle else Connection(self._server)

    def _put_back(self, connection: Connection) -> None:
        reply = self._busy.pop(connection, None)
        if reply is None:
            return
        if reply.cancelled() or isinstance(reply.exception(), UnavailableError):
            connection.close()
        else:
            connection.allow_connecting(True)
            self._idle[connection] = self._clock.now()

    def _close_idle(self, longer_than_s: float) -> None:
        for connection, since in list(self._idle.items()):
            if self._clock.now() - since >= longer_than_s:
                del self._idle[connection]
                connection.close()
