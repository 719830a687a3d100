"""The endpoints that bring a game about: challenges and arenas."""

import random
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Literal

import chess
from aiohttp import web

from bot.sandbox import wire
from bot.sandbox.arena import Arena
from bot.sandbox.model import RefusalError, Terms, User
from bot.sandbox.routes.base import NO_TOKEN, Routes, read_form

_LIMITS_S = {0, 15, 30, 45, 90, *range(60, 10801, 60)}
_ARENA_SCOPES = "tournament:write || bot:play"
_CHALLENGE_KEEP_ALIVE_S = 50.0


class ChallengeRoutes(Routes):
    def routes(self) -> list[web.RouteDef]:
        challenge, arena = "/api/challenge/{id}", "/api/tournament/{id}"
        return [
            self._route("POST", challenge, self.challenge),
            self._route("POST", challenge + "/accept", self.accept),
            self._route("POST", challenge + "/decline", self.decline),
            self._route("POST", challenge + "/cancel", self.cancel),
            self._route("GET", arena, self.arena, NO_TOKEN),
            self._route("POST", arena + "/join", self.join, _ARENA_SCOPES),
            self._route("POST", arena + "/withdraw", self.withdraw, _ARENA_SCOPES),
        ]

    async def challenge(self, request: web.Request, user: User) -> web.StreamResponse:
        site, name, form = self._site, request.match_info["id"], await read_form(request)
        terms = _read_terms(form)
        if (challenged := site.users.get(name.lower())) is None:
            raise RefusalError(f"No such user: {name}")
        if challenged == user:
            raise RefusalError("You cannot challenge yourself")
        site.limits.count_challenge(user, challenged)
        site.limits.require_bot_game(user, challenged)
        if not terms.suits_bots:
            raise RefusalError("Game incompatible with a BOT account")
        for earlier in site.pending():
            if (earlier.challenger, earlier.challenged) == (user, challenged):
                site.cancel(earlier.id, user)
        offer = site.challenge(user, challenged, terms, _read_color(form))
        try:
            if not _is_true(form.get("keepAliveStream")):
                return web.json_response(wire.challenge(offer))
            feed = site.challenge_feeds[offer.id] = self._new_feed(_CHALLENGE_KEEP_ALIVE_S)
            feed.send(wire.challenge(offer))
            return await feed.serve(request)
        finally:
            site.challenge_feeds.pop(offer.id, None)
            site.walk_away(offer)

    async def accept(self, request: web.Request, user: User) -> None:
        self._site.accept(request.match_info["id"], user)

    async def decline(self, request: web.Request, user: User) -> None:
        reason = str((await read_form(request)).get("reason", "generic"))
        self._site.decline(request.match_info["id"], user, reason)

    async def cancel(self, request: web.Request, user: User) -> None:
        self._site.cancel(request.match_info["id"], user)

    async def arena(self, request: web.Request, user: User) -> web.Response:
        return web.json_response(self._arena(request).describe())

    async def join(self, request: web.Request, user: User) -> None:
        self._site.limits.count("join", user)
        self._arena(request).join(user, (await read_form(request)).get("password"))

    async def withdraw(self, request: web.Request, user: User) -> None:
        self._arena(request).withdraw(user)

    def _arena(self, request: web.Request) -> Arena:
        if (arena := self._site.arenas.get(request.match_info["id"])) is None:
            raise RefusalError("No such tournament", 404)
        return arena


def _is_true(value: object) -> bool:
    return value is True or value == "true"


def _read_color(form: Mapping[str, object]) -> Literal["white", "black"]:
    color = form.get("color")
    is_white = color == "white" if color in ("white", "black") else random.random() < 0.5
    return "white" if is_white else "black"


def _read_terms(form: Mapping[str, object]) -> Terms:
    variant, fen = str(form.get("variant", "standard")), form.get("fen")
    if variant == "chess960":
        fen = chess.Board.from_chess960_pos(random.randrange(960)).fen()
    terms = Terms(
        limit_s=_number(form, "clock.limit", _LIMITS_S),
        increment_s=_number(form, "clock.increment", range(61)) or 0,
        days=_number(form, "days", (1, 2, 3, 5, 7, 10, 14)),
        variant=variant,
        fen=str(fen) if fen else None,
        rated=_is_true(form.get("rated")),
    )
    if not terms.rated or variant == "standard":
        return terms
    if terms.limit_s is None:
        raise RefusalError("This game can't be rated")
    return replace(terms, rated=terms.limit_s > 0 or terms.increment_s > 1)


def _number(form: Mapping[str, object], field: str, allowed: Container[int]) -> int | None:
    if field not in form:
        return None
    if not (text := str(form[field])).isdecimal() or int(text) not in allowed:
        raise RefusalError("Invalid form", error={field: ["Invalid value"]})
    return int(text)
