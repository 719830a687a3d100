"""What all endpoints share: tokens, refusals and forms."""

from collections.abc import Awaitable, Callable, Mapping

from aiohttp import web

from bot.common.clock import Clock
from bot.sandbox.faults import Faults
from bot.sandbox.feed import KEEP_ALIVE_S, Feed
from bot.sandbox.model import RefusalError, User
from bot.sandbox.site import Site

Handler = Callable[[web.Request, User], Awaitable[web.StreamResponse | None]]

# A route can ask for one of these in the place of a scope.
ANY_TOKEN, NO_TOKEN = "any token", "no token"


class Routes:
    def __init__(self, site: Site, faults: Faults, clock: Clock) -> None:
        self._site = site
        self._faults = faults
        self._clock = clock

    def _route(
        self, method: str, path: str, handler: Handler, scope: str = "bot:play"
    ) -> web.RouteDef:
        """The route is named after its handler. `scope` may give several, joined by " || "."""

        async def respond(request: web.Request) -> web.StreamResponse:
            try:
                response = await handler(request, self._authenticate(request, scope))
            except RefusalError as refusal:
                return web.json_response(refusal.body, status=refusal.status)
            return web.json_response({"ok": True}) if response is None else response

        return web.route(method, path, respond, name=handler.__name__)

    def _authenticate(self, request: web.Request, scope: str) -> User:
        if "Authorization" not in request.headers:
            if scope == NO_TOKEN:
                return User()
            raise RefusalError("Missing authorization header", 401)
        grant = self._site.tokens.get(request.headers["Authorization"].removeprefix("Bearer "))
        if grant is None:
            raise RefusalError("No such token", 401)
        if not {ANY_TOKEN, NO_TOKEN, *grant.scopes}.intersection(scope.split(" || ")):
            raise RefusalError(f"Missing scope: {scope}", 403)
        return grant.user

    def _new_feed(self, keep_alive_s: float = KEEP_ALIVE_S) -> Feed:
        return Feed(self._clock, self._faults.round_trip_s / 2, keep_alive_s)


def wanted_count(request: web.Request, usual: int, most: int, name: str = "nb") -> int:
    wanted = request.query.get(name, "")
    return min(int(wanted), most) if wanted.isdecimal() else usual


async def read_form(request: web.Request) -> Mapping[str, object]:
    if request.content_type != "application/json":
        return await request.post()
    try:
        return dict(await request.json())
    except (TypeError, ValueError):
        raise RefusalError("Invalid JSON") from None
