"""/healthz and /metrics."""

from contextlib import suppress
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from bot.policy.health import ailments
from bot.web.link import DaemonLink
from bot.web.metrics import Metrics


def monitoring_routes(link: DaemonLink, metrics: Metrics) -> list[web.RouteDef]:
    async def healthz(_: web.Request) -> web.Response:
        try:
            snapshot = await link.snapshot()
        except TimeoutError:
            problems = ["the daemon is stuck"]
        else:
            problems = ailments(snapshot) if snapshot else ["not logged in yet"]
        status = HTTPStatus.SERVICE_UNAVAILABLE if problems else HTTPStatus.OK
        return web.Response(status=status, text="\n".join(problems or ["ok"]) + "\n")

    async def prometheus(_: web.Request) -> web.Response:
        snapshot = None
        with suppress(TimeoutError):
            snapshot = await link.snapshot()
        headers = {"Content-Type": CONTENT_TYPE_LATEST}
        return web.Response(body=metrics.render(snapshot), headers=headers)

    return [web.get("/healthz", healthz), web.get("/metrics", prometheus)]
