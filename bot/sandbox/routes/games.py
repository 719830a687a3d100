"""The endpoints that play a game."""

import asyncio
import json

from aiohttp import web

from bot.sandbox import wire
from bot.sandbox.model import RefusalError, User
from bot.sandbox.room import Room
from bot.sandbox.routes.base import NO_TOKEN, Routes, read_form, wanted_count

AI_HOLD_S = 0.5


class GameRoutes(Routes):
    def routes(self) -> list[web.RouteDef]:
        game = "/api/bot/game/{id}"
        return [
            self._route("GET", "/api/bot/game/stream/{id}", self.game_stream),
            self._route("POST", game + "/move/{uci}", self.move),
            self._route("GET", game + "/chat", self.read_chat),
            self._route("POST", game + "/chat", self.chat),
            self._route("POST", game + "/abort", self.abort),
            self._route("POST", game + "/resign", self.resign),
            self._route("POST", game + "/draw/{answer:yes|no}", self.draw),
            self._route("POST", game + "/takeback/{answer:yes|no}", self.takeback),
            self._route("POST", game + "/claim-{what:victory|draw}", self.claim),
            self._route("GET", "/game/export/{id}", self.export, NO_TOKEN),
            self._route("GET", "/api/games/user/{name}", self.history, NO_TOKEN),
        ]

    async def game_stream(self, request: web.Request, user: User) -> web.StreamResponse:
        room, feed = self._room(request, user), self._new_feed()
        room.join(user, feed)
        try:
            return await feed.serve(request)
        finally:
            room.part(user, feed)

    async def move(self, request: web.Request, user: User) -> None:
        game = self._room(request, user).game
        if game.players[not game.color_of(user)].ai_level:
            await asyncio.sleep(AI_HOLD_S)
        game.move(user, request.match_info["uci"], request.query.get("offeringDraw") == "true")

    async def read_chat(self, request: web.Request, user: User) -> web.Response:
        lines = (line for line in self._room(request, user).chat if line["room"] == "player")
        return web.json_response([{"text": x["text"], "user": x["username"]} for x in lines])

    async def chat(self, request: web.Request, user: User) -> None:
        form = await read_form(request)
        self._room(request, user).say(user, str(form.get("room")), str(form.get("text", "")))

    async def abort(self, request: web.Request, user: User) -> None:
        self._room(request, user).game.abort()

    async def resign(self, request: web.Request, user: User) -> None:
        self._room(request, user).game.resign(user)

    async def draw(self, request: web.Request, user: User) -> None:
        self._room(request, user).game.answer_draw(user, request.match_info["answer"] == "yes")

    async def takeback(self, request: web.Request, user: User) -> None:
        self._room(request, user).game.answer_takeback(user, request.match_info["answer"] == "yes")

    async def claim(self, request: web.Request, user: User) -> None:
        self._room(request, user).claim(user, victory=request.match_info["what"] == "victory")

    async def export(self, request: web.Request, user: User) -> web.Response:
        if (room := self._site.rooms.get(request.match_info["id"])) is None:
            raise RefusalError("Not found", 404)
        return web.json_response(wire.export(room.game))

    async def history(self, request: web.Request, user: User) -> web.Response:
        name, since_ms = (
            request.match_info["name"].lower(),
            wanted_count(request, 0, 2**53, "since"),
        )
        games = [
            wire.export(room.game)
            for room in self._site.rooms.values()
            if room.game.is_over and name in {player.id for player in room.game.players.values()}
        ]
        games = [game for game in games if game["createdAt"] >= since_ms]
        games.sort(
            key=lambda game: game["createdAt"], reverse=request.query.get("sort") != "dateAsc"
        )
        listed = games[: wanted_count(request, len(games), len(games), "max")]
        text = "".join(json.dumps(game) + "\n" for game in listed)
        return web.Response(text=text, content_type="application/x-ndjson")

    def _room(self, request: web.Request, user: User) -> Room:
        if not user.is_bot:
            raise RefusalError("This endpoint can only be used with a Bot account.")
        if (room := self._site.rooms.get(request.match_info["id"])) is None:
            raise RefusalError("No such game", 404)
        room.game.color_of(user)
        if not room.game.terms.suits_bots:
            raise RefusalError("This game cannot be played with the Bot API.")
        return room
