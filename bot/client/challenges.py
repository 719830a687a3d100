"""The endpoints that bring a game about: challenges, opponents and arenas."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from bot.answers import ArenaHours
from bot.client.connection import Request
from bot.client.errors import RejectedError, RequestError
from bot.client.formats import Format
from bot.client.retry import Kind, Sender
from bot.events import Account, Challenge
from bot.invitations import GameTerms, Invitation

MAX_LISTED_BOTS = 512

_ACCEPT = Kind("accept", timeout_s=5)
_DECLINE = Kind("decline", timeout_s=5)
_CANCEL = Kind("cancel", timeout_s=5)
# Each try would count against the day's challenges.
_CREATE = Kind("challenge", attempts=1)
_USERS = Kind("users", timeout_s=20, attempts=1)
_ARENA = Kind("arena", timeout_s=5, attempts=1)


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

    async def create(self, invitation: Invitation) -> Challenge:
        path = f"/api/challenge/{invitation.opponent}"
        request = Request("POST", path, form=_form(invitation.terms))
        return await self._sender.fetch(_CREATE, request, Challenge)

    async def online_bots(self) -> list[Account]:
        params = {"nb": str(MAX_LISTED_BOTS)}
        request = Request("GET", "/api/bot/online", params, form_of_reply=Format.JSON_LINES)
        bots = []
        for bot in _readable_users(await self._sender.send(_USERS, request)):
            bots.append(bot)
            await asyncio.sleep(0)  # Reading them all at once would hold up a move.
        return bots

    async def find_user(self, name: str) -> Account | None:
        request = Request("GET", "/api/users/status", {"ids": name})
        return next(_readable_users(await self._sender.send(_USERS, request)), None)

    async def arena_hours(self, arena_id: str) -> ArenaHours:
        request = Request("GET", f"/api/tournament/{arena_id}")
        return await self._sender.fetch(_ARENA, request, ArenaHours)

    async def join_arena(self, arena_id: str, password: str | None, team: str | None) -> None:
        """Also asks to be paired, which Lichess heeds for a minute."""
        fields = {"pairMeAsap": "true", "password": password, "team": team}
        form = {name: value for name, value in fields.items() if value}
        await self._sender.send(
            _ARENA, Request("POST", f"/api/tournament/{arena_id}/join", form=form)
        )

    async def leave_arena(self, arena_id: str) -> None:
        await self._sender.send(_ARENA, Request("POST", f"/api/tournament/{arena_id}/withdraw"))

    async def may_join_arenas(self) -> bool:
        """Lichess checks the scope before it looks for the arena, so any id will do."""
        try:
            await self.leave_arena("00000000")
        except RequestError as error:
            return not (isinstance(error, RejectedError) and error.lacks_scope)
        return True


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


def _readable_users(reply: object) -> Iterator[Account]:
    """One odd entry does not spoil the list."""
    for entry in reply if isinstance(reply, list) else ():
        with suppress(ValueError):
            yield Account.model_validate(entry)
