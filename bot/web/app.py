"""Puts the pages, health and metrics together, behind the checks of `auth`."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from bot.analysis.client import AnalysisClient
from bot.common.connections import Connections
from bot.web.auth import Auth, add_safety_headers
from bot.web.daemon_link import DaemonLink
from bot.web.dashboard.page import Dashboard
from bot.web.explain import explain_page
from bot.web.metrics import Metrics, monitoring_routes
from bot.web.pages import Page, page_routes

# The only body is that of the form for the secret.
MAX_BODY_BYTES = 4096
# This allows each page all its sockets, with room left for other callers.
MAX_CONNECTIONS = 128
# This limits the wait for a request, and then the request with its answer.
CONNECTION_TIMEOUT_S = 10.0


@asynccontextmanager
async def serving(
    listener: socket.socket, link: DaemonLink, metrics: Metrics, play: Page | None = None
) -> AsyncIterator[None]:
    monitoring = monitoring_routes(link, metrics)
    secret = link.daemon.config.web.secret.get_secret_value()
    auth = Auth(listener.getsockname()[:2], secret, {route.path for route in monitoring})
    app = web.Application(middlewares=[auth.check], client_max_size=MAX_BODY_BYTES)
    connections = _limit_connections(app)
    app.on_response_prepare.append(add_safety_headers)
    dashboard = Dashboard(link)
    with closing(link.daemon.worker) as worker:
        analysis = AnalysisClient(worker, link.has_spare_core)
        pages = [*filter(None, [play]), explain_page(analysis), dashboard.page]
        app.add_routes([*monitoring, *page_routes(pages, home=play or dashboard.page)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        assert runner.server
        connect = partial(asyncio.get_running_loop().connect_accepted_socket, runner.server)
        accepting = asyncio.create_task(connections.accept(listener, connect))
        try:
            yield
        finally:
            accepting.cancel()
            await asyncio.wait([accepting])
            await dashboard.say_goodbye()
            await runner.cleanup()


def _limit_connections(app: web.Application) -> Connections:
    connections = Connections(MAX_CONNECTIONS, CONNECTION_TIMEOUT_S)

    @web.middleware
    async def time_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        connections.restart_timeout(transport := request.transport)
        try:
            return await handler(request)
        finally:
            connections.restart_timeout(transport)

    async def keep_or_close(request: web.Request, response: web.StreamResponse) -> None:
        if isinstance(response, web.WebSocketResponse):
            # Its own pings tell whether an open page is alive.
            connections.exempt(request.transport)
        elif connections.is_crowded:
            # A caller who asks without a break must then wait to be accepted like any other.
            response.force_close()
            response.headers[hdrs.CONNECTION] = "close"

    app.middlewares.insert(0, time_request)
    app.on_response_prepare.append(keep_or_close)
    return connections
