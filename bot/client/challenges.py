"""The endpoints that bring a game about: challenges, opponents and arenas."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace

from bot.client.connection import Request
from bot.client.retry import RequestPolicy, Sender
from bot.lichess.events import Account, Challenge, readable
from bot.lichess.responses import ArenaDetails
from bot.model.challenges import GameTerms, OutgoingChallenge
from bot.policy.challenges import DeclineReason

MAX_LISTED_BOTS = 512

_ACCEPT = RequestPolicy("accept", timeout_s=5)
_DECLINE = RequestPolicy("decline", timeout_s=5)
_CANCEL = RequestPolicy("cancel", timeout_s=5, priority="urgent")
# Each try would count against the day's challenges.
_CREATE = RequestPolicy("challenge", attempts=1)
_USERS = RequestPolicy("users", timeout_s=20, attempts=1)
_ARENA = RequestPolicy("arena", timeout_s=5, attempts=1)
_JOIN = RequestPolicy("join", timeout_s=5, attempts=1)
_WITHDRAW = RequestPolicy("withdraw", timeout_s=3, attempts=1, priority="urgent")


class ChallengeClient:
    def __init__(self, sender: Sender) -> None:
        self._sender = sender

    async def accept(self, challenge_id: str, is_wanted: Callable[[], bool]) -> None:
        request = Request(lambda http: http.challenges.accept(challenge_id), challenge_id)
        await self._sender.send(replace(_ACCEPT, is_wanted=is_wanted), request)

    async def decline(self, challenge_id: str, reason: DeclineReason) -> None:
        request = Request(lambda http: http.challenges.decline(challenge_id, reason), challenge_id)
        await self._sender.send(_DECLINE, request)

    async def cancel(self, challenge_id: str) -> None:
        """If the challenge has just been accepted, this aborts the game."""
        request = Request(lambda http: http.challenges.cancel(challenge_id), challenge_id)
        await self._sender.send(_CANCEL, request)

    async def create(self, outgoing: OutgoingChallenge, lifetime: ExitStack) -> Challenge:
        """A challenge that needs keeping alive has its stream held open until `lifetime` closes."""
        # berserk's own method cannot keep a challenge alive.
        path, form = f"/api/challenge/{outgoing.opponent}", _form(outgoing.terms)
        if not outgoing.needs_keeping_alive:
            request = Request(lambda http: http.post(path, form=form))
            return await self._sender.fetch(_CREATE, request, Challenge)
        form["keepAliveStream"] = "true"
        request = Request(lambda http: http.first_line("POST", path, form=form))
        pool = lifetime.enter_context(closing(self._sender.private_pool()))
        return await self._sender.fetch(_CREATE, request, Challenge, pool)

    async def online_bots(self) -> list[Account]:
        params = {"nb": str(MAX_LISTED_BOTS)}
        request = Request(lambda http: http.get_lines("/api/bot/online", params))
        bots = []
        for bot in readable(Account, await self._sender.send(_USERS, request)):
            bots.append(bot)
            await asyncio.sleep(0)  # Reading them all at once would hold up a move.
        return bots

    async def find_user(self, name: str) -> Account | None:
        request = Request(lambda http: http.users.get_realtime_statuses(name))
        return next(readable(Account, await self._sender.send(_USERS, request)), None)

    async def arena(self, arena_id: str) -> ArenaDetails:
        request = Request(lambda http: http.tournaments.get_tournament(arena_id))
        return await self._sender.fetch(_ARENA, request, ArenaDetails)

    async def join_arena(self, arena_id: str, password: str | None, team: str | None) -> None:
        """From then on Lichess pairs the bot, until it withdraws."""
        # berserk's own method would put the entry code in the URL.
        fields = {"pairMeAsap": "true", "password": password, "team": team}
        form = {name: value for name, value in fields.items() if value}
        request = Request(lambda http: http.post(f"/api/tournament/{arena_id}/join", form=form))
        await self._sender.send(_JOIN, request)

    async def withdraw(self, arena_id: str) -> None:
        request = Request(lambda http: http.tournaments.withdraw_arena(arena_id))
        await self._sender.send(_WITHDRAW, request)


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
