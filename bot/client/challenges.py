"""The endpoints that bring a game about: challenges, opponents and arenas."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace

from bot.answers import ArenaDetails
from bot.client.connection import Request
from bot.client.formats import Format
from bot.client.retry import Kind, Sender
from bot.events import Account, Challenge, readable
from bot.invitations import GameTerms, Invitation

MAX_LISTED_BOTS = 512

_ACCEPT = Kind("accept", timeout_s=5)
_DECLINE = Kind("decline", timeout_s=5)
_CANCEL = Kind("cancel", timeout_s=5, priority="urgent")
# Each try would count against the day's challenges.
_CREATE = Kind("challenge", attempts=1)
_USERS = Kind("users", timeout_s=20, attempts=1)
_ARENA = Kind("arena", timeout_s=5, attempts=1)
_JOIN = Kind("join", timeout_s=5, attempts=1)
_WITHDRAW = Kind("withdraw", timeout_s=3, attempts=1, priority="urgent")


class ChallengeClient:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender

    async def accept(self, challenge_id: str, is_wanted: Callable[[], bool]) -> None:
        kind = replace(_ACCEPT, is_wanted=is_wanted)
        await self._sender.send(kind, _about(challenge_id, "accept"))

    async def decline(self, challenge_id: str, reason: str) -> None:
        await self._sender.send(_DECLINE, _about(challenge_id, "decline", {"reason": reason}))

    async def cancel(self, challenge_id: str) -> None:
        """If it has just been accepted, this aborts the game."""
        await self._sender.send(_CANCEL, _about(challenge_id, "cancel"))

    async def create(self, invitation: Invitation, lifetime: ExitStack) -> Challenge:
        """One that would go offline before its time is kept alive until `lifetime` is closed."""
        path, form = f"/api/challenge/{invitation.opponent}", _form(invitation.terms)
        if not invitation.needs_keeping_alive:
            return await self._sender.fetch(_CREATE, Request("POST", path, form=form), Challenge)
        form["keepAliveStream"] = "true"
        request = Request("POST", path, form=form, form_of_reply=Format.FIRST_JSON_LINE)
        pool = lifetime.enter_context(closing(self._sender.private_pool()))
        return await self._sender.fetch(_CREATE, request, Challenge, pool)

    async def online_bots(self) -> list[Account]:
        params = {"nb": str(MAX_LISTED_BOTS)}
        request = Request("GET", "/api/bot/online", params, form_of_reply=Format.JSON_LINES)
        bots = []
        for bot in readable(Account, await self._sender.send(_USERS, request)):
            bots.append(bot)
            await asyncio.sleep(0)  # Reading them all at once would hold up a move.
        return bots

    async def find_user(self, name: str) -> Account | None:
        request = Request("GET", "/api/users/status", {"ids": name})
        return next(readable(Account, await self._sender.send(_USERS, request)), None)

    async def arena(self, arena_id: str) -> ArenaDetails:
        request = Request("GET", f"/api/tournament/{arena_id}")
        return await self._sender.fetch(_ARENA, request, ArenaDetails)

    async def join_arena(self, arena_id: str, password: str | None, team: str | None) -> None:
        """From then on Lichess pairs the bot, until it withdraws."""
        fields = {"pairMeAsap": "true", "password": password, "team": team}
        form = {name: value for name, value in fields.items() if value}
        request = Request("POST", f"/api/tournament/{arena_id}/join", form=form)
        await self._sender.send(_JOIN, request)

    async def withdraw(self, arena_id: str) -> None:
        await self._sender.send(_WITHDRAW, Request("POST", f"/api/tournament/{arena_id}/withdraw"))


def _about(challenge_id: str, action: str, form: dict[str, str] | None = None) -> Request:
    return Request(
        "POST", f"/api/challenge/{challenge_id}/{action}", form=form, game_id=challenge_id
    )


def _form(terms: GameTerms) -> dict[str, str]:
    fields = {
        "clock.limit": terms.initial_s,
        "clock.increment": None if terms.initial_s is None else terms.increment_s,
        "days": terms.days,
        "variant": terms.variant,
        "rated": "true" if terms.rated else "false",
        "color": terms.color,
        "fen": terms.fen,
    }
    return {name: str(value) for name, value in fields.items() if value is not None}
