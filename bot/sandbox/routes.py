"""The Bot API's endpoints. A handler that returns nothing answers {"ok": true}."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web

from bot.clock import Clock
from bot.sandbox import wire
from bot.sandbox.faults import Faults
from bot.sandbox.feed import Feed
from bot.sandbox.limits import RateLimits
from bot.sandbox.model import RefusalError, User
from bot.sandbox.room import Room
from bot.sandbox.site import Site

AI_HOLD_S = 0.5

Handler = Callable[[web.Request, User], Awaitable[web.StreamResponse | None]]


class Routes:
    def __init__(self, site: Site, faults: Faults, clock: Clock) -> None:
        self._site = site
        self._faults = faults
        self._clock = clock
        self._limits = RateLimits(clock)

    def table(self) -> list[web.RouteDef]:
        """Each route is named after its handler."""
        game, challenge = "/api/bot/game/{id}", "/api/challenge/{id}"
        return [
            self._route("GET", "/api/account", self.account, scope=None),
            self._route("GET", "/api/account/playing", self.playing, scope=None),
            self._route("GET", "/api/stream/event", self.events),
            self._route("GET", "/api/bot/game/stream/{id}", self.game_stream),
            self._route("POST", game + "/move/{uci}", self.move),
            self._route("GET", game + "/chat", self.read_chat),
            self._route("POST", game + "/chat", self.chat),
            self._route("POST", game + "/abort", self.abort),
            self._route("POST", game + "/resign", self.resign),
            self._route("POST", game + "/draw/{answer:yes|no}", self.draw),
            self._route("POST", game + "/takeback/{answer:yes|no}", self.takeback),
            self._route("POST", game + "/claim-{what:victory|draw}", self.claim),
            self._route("POST", challenge + "/accept", self.accept),
            self._route("POST", challenge + "/decline", self.decline),
            self._route("POST", challenge + "/cancel", self.cancel),
        ]

    async def account(self, request: web.Request, user: User) -> web.Response:
        self._limits.count("account", user)
        return web.json_response(wire.account(user))

    async def playing(self, request: web.Request, user: User) -> web.Response:
        wanted = request.query.get("nb", "")
        games = self._site.games_of(user)
        listed = games[: min(int(wanted), 50) if wanted.isdecimal() else 9]
        my_turns = sum(game.is_turn_of(user) for game in games)
        summaries = [wire.summary(game, user) for game in listed]
        return web.json_response({"nowPlaying": summaries, "nbMyTurn": my_turns})

    async def events(self, request: web.Request, user: User) -> web.StreamResponse:
        self._limits.count("events", user)
        feed = self._new_feed()
        self._site.listen(user, feed)
        try:
            return await feed.serve(request)
        finally:
            self._site.stop_listening(user, feed)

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
        form = await _form(request)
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

    async def accept(self, request: web.Request, user: User) -> None:
        self._site.accept(request.match_info["id"], user)

    async def decline(self, request: web.Request, user: User) -> None:
        reason = str((await _form(request)).get("reason", "generic"))
        self._site.decline(request.match_info["id"], user, reason)

    async def cancel(self, request: web.Request, user: User) -> None:
        self._site.cancel(request.match_info["id"], user)

    def _route(
        self, method: str, path: str, handler: Handler, scope: str | None = "bot:play"
    ) -> web.RouteDef:
        async def respond(request: web.Request) -> web.StreamResponse:
            try:
                response = await handler(request, self._authenticate(request, scope))
            except RefusalError as refusal:
                return web.json_response({"error": str(refusal)}, status=refusal.status)
            return web.json_response({"ok": True}) if response is None else response

        return web.route(method, path, respond, name=handler.__name__)

    def _authenticate(self, request: web.Request, scope: str | None) -> User:
        if "Authorization" not in request.headers:
            raise RefusalError("Missing authorization header", 401)
        grant = self._site.tokens.get(request.headers["Authorization"].removeprefix("Bearer "))
        if grant is None:
            raise RefusalError("No such token", 401)
        if scope and scope not in grant.scopes:
            raise RefusalError(f"Missing scope: {scope}", 403)
        return grant.user

    def _room(self, request: web.Request, user: User) -> Room:
        if not user.is_bot:
            raise RefusalError("This endpoint can only be used with a Bot account.")
        if (room := self._site.rooms.get(request.match_info["id"])) is None:
            raise RefusalError("No such game", 404)
        room.game.color_of(user)
        if not room.game.terms.suits_bots:
            raise RefusalError("This game cannot be played with the Bot API.")
        return room

    def _new_feed(self) -> Feed:
        return Feed(self._clock, delay_s=self._faults.round_trip_s / 2)


async def _form(request: web.Request) -> Mapping[str, object]:
    if request.content_type != "application/json":
        return await request.post()
    try:
        return dict(await request.json())
    except (TypeError, ValueError):
        raise RefusalError("Invalid JSON") from None
