"""The endpoints about accounts."""

import json

from aiohttp import web

from bot.sandbox import wire
from bot.sandbox.model import User
from bot.sandbox.routes.base import ANY_TOKEN, NO_TOKEN, Routes, wanted_count


class AccountRoutes(Routes):
    def routes(self) -> list[web.RouteDef]:
        return [
            self._route("GET", "/api/account", self.account, ANY_TOKEN),
            self._route("GET", "/api/account/playing", self.playing, ANY_TOKEN),
            self._route("POST", "/api/bot/account/upgrade", self.upgrade),
            self._route("GET", "/api/stream/event", self.events),
            self._route("GET", "/api/bot/online", self.online_bots, NO_TOKEN),
            self._route("GET", "/api/users/status", self.statuses, NO_TOKEN),
        ]

    async def account(self, request: web.Request, user: User) -> web.Response:
        self._site.limits.count("account", user)
        played = {"count": {"all": self._site.games_played[user.id]}}
        return web.json_response(wire.account(user) | played)

    async def playing(self, request: web.Request, user: User) -> web.Response:
        games = self._site.games_of(user)
        my_turns = sum(game.is_turn_of(user) for game in games)
        summaries = [wire.summary(game, user) for game in games[: wanted_count(request, 9, 50)]]
        return web.json_response({"nowPlaying": summaries, "nbMyTurn": my_turns})

    async def upgrade(self, request: web.Request, user: User) -> None:
        self._site.upgrade(user)

    async def events(self, request: web.Request, user: User) -> web.StreamResponse:
        self._site.limits.count("events", user)
        feed = self._new_feed()
        self._site.listen(user, feed)
        try:
            return await feed.serve(request)
        finally:
            self._site.stop_listening(user, feed)

    async def online_bots(self, request: web.Request, user: User) -> web.Response:
        bots = [bot for bot in self._site.users.values() if bot.is_bot]
        listed = bots[: wanted_count(request, 100, 512)]
        text = "".join(json.dumps(wire.account(bot)) + "\n" for bot in listed)
        return web.Response(text=text, content_type="application/x-ndjson")

    async def statuses(self, request: web.Request, user: User) -> web.Response:
        ids = request.query.get("ids", "").lower().split(",")[:100]
        known = (self._site.users[id_] for id_ in ids if id_ in self._site.users)
        return web.json_response(
            [{"id": u.id, "name": u.name, "title": u.title, "online": True} for u in known]
        )
