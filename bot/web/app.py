"""Puts the pages, health and metrics together behind the guard."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from aiohttp import web

from bot.web.dashboard.page import dashboard_page
from bot.web.explain.analyst import Analyst
from bot.web.explain.page import explain_page
from bot.web.guard import Guard, add_safety_headers
from bot.web.link import DaemonLink
from bot.web.metrics import Metrics
from bot.web.monitoring import monitoring_routes
from bot.web.pages import Page, page_routes

# The only body is that of the form for the secret.
MAX_BODY_BYTES = 4096


@asynccontextmanager
async def serving(
    listener: socket.socket, link: DaemonLink, metrics: Metrics, play: Page | None = None
) -> AsyncIterator[None]:
    monitoring = monitoring_routes(link, metrics)
    secret = link.daemon.config.web.secret.get_secret_value()
    guard = Guard(listener.getsockname()[:2], secret, {route.path for route in monitoring})
    app = web.Application(middlewares=[guard.check], client_max_size=MAX_BODY_BYTES)
    app.on_response_prepare.append(add_safety_headers)
    dashboard = dashboard_page(link)
    with closing(Analyst(link)) as analyst:
        pages = [*filter(None, [play]), explain_page(analyst), dashboard]
        app.add_routes([*monitoring, *page_routes(pages, home=play or dashboard)])
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            yield
        finally:
            await runner.cleanup()
