"""The HTTP server, and the network in front of it."""

import asyncio
import socket
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from ssl import SSLContext
from typing import Self

from aiohttp import web
from aiohttp.typedefs import Handler

from bot.common.clock import Clock
from bot.sandbox.faults import Fault, Faults, answer_with, reset
from bot.sandbox.routes.accounts import AccountRoutes
from bot.sandbox.routes.challenges import ChallengeRoutes
from bot.sandbox.routes.games import GameRoutes
from bot.sandbox.routes.look_ups import LookUpRoutes
from bot.sandbox.site import Site

KEPT_CALLS = 2000
# These stand in for other hosts, which have limits of their own.
_ELSEWHERE = ("explorer", "tablebase", "file")


@dataclass
class Call:
    at: float
    route: str
    path: str
    peer: object  # the same for calls on one connection
    fault: Fault | None
    has_token: bool
    status: int | None = None  # of the answer, once there is one and unless a fault replaced it
    query: Mapping[str, str] = field(default_factory=dict)


class Sandbox:
    """Use it as `async with Sandbox() as sandbox`. With a clock, run it on that clock's loop."""

    def __init__(
        self, clock: Clock | None = None, port: int = 0, tls: SSLContext | None = None
    ) -> None:
        self._clock = clock = clock or Clock()
        self._tls = tls
        self.site = Site(clock)
        self.faults = Faults()
        self.calls: deque[Call] = deque(maxlen=KEPT_CALLS)
        self.on_answer: list[Callable[[Call], None]] = []
        self._socket = _bind(port)
        self._port: int = self._socket.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._port}"
        app = web.Application(middlewares=[self._network])
        for group in (AccountRoutes, GameRoutes, ChallengeRoutes, LookUpRoutes):
            app.add_routes(group(self.site, self.faults, clock).routes())
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True)
        self._listening: web.SockSite | None = None

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await self.come_online()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.go_offline()
        self._socket.close()
        await self._runner.cleanup()

    async def come_online(self) -> None:
        self._listening = web.SockSite(self._runner, self._socket, ssl_context=self._tls)
        await self._listening.start()

    async def go_offline(self) -> None:
        """Reset every connection and refuse new ones. The games' clocks run on."""
        if self._listening is None:
            return
        await self._listening.stop()
        # A socket that is bound but not listening keeps the port, and refuses connections.
        self._listening, self._socket = None, _bind(self._port)
        for transport in self._transports():
            reset(transport)

    @property
    def peers(self) -> list[object]:
        """The list has one address for each open connection."""
        return [transport.get_extra_info("peername") for transport in self._transports()]

    def _transports(self) -> list[asyncio.Transport]:
        connections = self._runner.server.connections if self._runner.server else []
        return [connection.transport for connection in connections if connection.transport]

    @web.middleware
    async def _network(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        await self._travel()
        route = request.match_info.route.name or ""
        peer = request.transport and request.transport.get_extra_info("peername")
        fault, has_token = self.faults.take(route), "Authorization" in request.headers
        call = Call(self._clock.now(), route, request.path, peer, fault, has_token)
        call.query = dict(request.query)
        self.calls.append(call)
        response: web.StreamResponse
        if route not in _ELSEWHERE and not self.site.limits.admits_request():
            call.fault = None
            response = web.Response(status=429, text="<h1>nginx</h1>", content_type="text/html")
        elif call.fault and not call.fault.takes_effect:
            return await answer_with(call.fault, request)
        else:
            response = await handler(request)
        call.status = response.status
        for listener in self.on_answer:
            listener(call)
        await self._travel()
        return await answer_with(call.fault, request) if call.fault else response

    async def _travel(self) -> None:
        if self.faults.round_trip_s:
            await asyncio.sleep(self.faults.round_trip_s / 2)


def _bind(port: int) -> socket.socket:
    sock = socket.socket()
    try:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        sock.bind(("127.0.0.1", port))
    except OSError:
        sock.close()
        raise
    return sock
