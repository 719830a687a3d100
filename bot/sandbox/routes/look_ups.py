"""The cloud's evaluations, the opening explorer, the tablebase, and plain files."""

import asyncio

from aiohttp import web

from bot.sandbox.faults import Break
from bot.sandbox.model import RefusalError, User
from bot.sandbox.routes.base import ANY_TOKEN, NO_TOKEN, Routes

INDEXING_S = 30


class LookUpRoutes(Routes):
    def routes(self) -> list[web.RouteDef]:
        return [
            self._route("GET", "/api/cloud-eval", self.cloud, NO_TOKEN),
            self._route("GET", "/{source:masters|lichess|player}", self.explorer, ANY_TOKEN),
            self._route("GET", "/{variant:standard|atomic|antichess}", self.tablebase, NO_TOKEN),
            self._route("GET", "/files/{name}", self.file, NO_TOKEN),
        ]

    async def cloud(self, request: web.Request, user: User) -> web.Response:
        self._site.limits.count("cloud", user)
        if (found := self._site.library.cloud.get(_position(request))) is None:
            raise RefusalError("No cloud evaluation available for that position", 404)
        wanted = request.query.get("multiPv", "")
        lines = found["pvs"][: int(wanted) if wanted.isdecimal() else 1]
        return web.json_response(found | {"pvs": lines})

    async def explorer(self, request: web.Request, user: User) -> web.StreamResponse:
        found = self._site.library.explorer.get(_position(request), {"moves": []})
        if request.match_info["source"] != "player":
            return web.json_response(found)
        if not {"player", "color"} <= request.query.keys():
            raise RefusalError("Missing player or color")
        # The first line comes at once, and one follows each second until the games are indexed.
        feed, loop = self._new_feed(), asyncio.get_running_loop()
        for second in range(INDEXING_S):
            loop.call_later(second, feed.send, found)
        loop.call_later(INDEXING_S, feed.interrupt, Break.CLOSE)
        return await feed.serve(request)

    async def tablebase(self, request: web.Request, user: User) -> web.Response:
        unknown = {"category": "unknown", "moves": []}
        return web.json_response(self._site.library.tablebase.get(_position(request), unknown))

    async def file(self, request: web.Request, user: User) -> web.Response:
        if (body := self._site.library.files.get(request.match_info["name"])) is None:
            raise RefusalError("Not found", 404)
        return web.Response(body=body, content_type="text/plain")


def _position(request: web.Request) -> str:
    return request.query.get("fen", "").partition(" ")[0]
