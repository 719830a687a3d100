"""/healthz and /metrics."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from bot.policy.health import ailments
from bot.snapshot import Snapshot
from bot.web.metrics import Metrics

# Raises `TimeoutError` if the daemon does not answer.
Look = Callable[[], Awaitable[Snapshot | None]]


def make_app(look: Look, metrics: Metrics) -> web.Application:
    async def healthz(_: web.Request) -> web.Response:
        try:
            snapshot = await look()
        except TimeoutError:
            problems = ["the daemon is stuck"]
        else:
            problems = ailments(snapshot) if snapshot else ["not logged in yet"]
        status = HTTPStatus.SERVICE_UNAVAILABLE if problems else HTTPStatus.OK
        return web.Response(status=status, text="\n".join(problems or ["ok"]) + "\n")

    async def prometheus(_: web.Request) -> web.Response:
        snapshot = None
        with suppress(TimeoutError):
            snapshot = await look()
        headers = {"Content-Type": CONTENT_TYPE_LATEST}
        return web.Response(body=metrics.render(snapshot), headers=headers)

    app = web.Application()
    app.add_routes([web.get("/healthz", healthz), web.get("/metrics", prometheus)])
    return app
