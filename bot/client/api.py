"""The endpoints of the account and its games, each with the kind of request that it is."""

import logging
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from bot.answers import GameExport, ListedGame
from bot.client.challenges import ChallengeClient
from bot.client.connection import Request, Server
from bot.client.errors import ForeignRefusalError, RateLimitError, RequestError
from bot.client.formats import Format
from bot.client.look_ups import LookUpClient
from bot.client.rate_limit import RequestBudget
from bot.client.retry import FOREVER, Kind, Sender
from bot.client.stream import Stream
from bot.clock import Clock
from bot.events import Account, GameSummary, Message, Room, readable
from bot.policy.patience import login_pause_s
from bot.reports import Listener

# At DEBUG, berserk logs the bodies of requests.
logging.getLogger("berserk").setLevel(logging.INFO)

MAX_LISTED_GAMES = 50
MAX_EXPORTED_GAMES = 200

# These are tried again by their callers' own rhythm, or not at all.
_LOOK_UP = Kind("look-up", timeout_s=3, attempts=1)
_ACCOUNT = Kind("account", attempts=1)
_SCOPE = Kind("scope", timeout_s=3, attempts=1)
_CHAT = Kind("chat", timeout_s=5, attempts=1, leaves_room_for=10)
_UPGRADE = Kind("upgrade", attempts=1)
_OFFER = Kind("offer", timeout_s=5)
_EXPORT = Kind("export", attempts=1)
_HISTORY = Kind("history", timeout_s=30, attempts=1)
# The clocks of the last run's games are running, and those games wait for this.
_LOG_IN = Kind(
    "account",
    first_timeout_s=1.5,
    attempts=FOREVER,
    pause_s=lambda failures: login_pause_s(failures, random.random()),
)


@dataclass(frozen=True)
class MoveTerms:
    """A move's patience depends on its game's clock."""

    timeout_s: float
    pause_s: Callable[[int], float]
    before_repeating: Callable[[], Awaitable[None]]
    offers_draw: bool = False


class _NowPlaying(Message):
    now_playing: list[GameSummary]


@dataclass(frozen=True)
class OngoingGames:
    games: list[GameSummary]
    is_complete: bool  # Lichess lists only so many.


class Client:
    """Methods raise `RequestError` once their retries are spent, and `TokenError` at once."""

    def __init__(self, origin: str, token: str, clock: Clock, report: Listener) -> None:
        self.origin = origin
        self.budget = RequestBudget(clock, report)
        self._server = Server(origin, token)
        self._clock = clock
        self._report = report
        self._sender = Sender(self._server, clock, self.budget)
        self.challenges = ChallengeClient(self._sender)
        self.look_ups = LookUpClient(self._server, self._sender, clock, report)

    def close(self) -> None:
        self.look_ups.close()
        self._sender.close()

    def event_stream(self) -> Stream:
        return self._stream(Request("GET", "/api/stream/event"))

    def game_stream(self, game_id: str) -> Stream:
        return self._stream(Request("GET", f"/api/bot/game/stream/{game_id}", game_id=game_id))

    async def account(self) -> Account:
        return await self._sender.fetch(_ACCOUNT, Request("GET", "/api/account"), Account)

    async def log_in(self, has_worked_before: bool, on_failure: Callable[[str], None]) -> Account:
        """Tries until it is answered or cancelled, or until the caller would know better.

        If it has worked before, that is at a 429. If not, it is at a sign of the wrong address.
        """
        final_error = RateLimitError if has_worked_before else ForeignRefusalError
        kind = replace(_LOG_IN, final_errors=(final_error,), on_failure=on_failure)
        return await self._sender.fetch(kind, Request("GET", "/api/account"), Account)

    async def upgrade_to_bot(self) -> None:
        await self._sender.send(_UPGRADE, Request("POST", "/api/bot/account/upgrade"))

    async def check_scope(self) -> None:
        """Lichess checks the scope before it looks for the game, so any id will do.

        Its endpoint for testing a token would need the token in the body of the request.
        """
        with suppress(RequestError):
            await self._sender.send(_SCOPE, Request("GET", "/api/bot/game/00000000/chat"))

    async def ongoing_games(self, urgent_within_s: float | None = None) -> OngoingGames:
        """A running game that may have missed a move asks urgently, with its own timeout."""
        kind = _LOOK_UP
        if urgent_within_s is not None:
            kind = replace(kind, priority="urgent", timeout_s=urgent_within_s)
        request = Request("GET", "/api/account/playing", params={"nb": str(MAX_LISTED_GAMES)})
        games = (await self._sender.fetch(kind, request, _NowPlaying)).now_playing
        return OngoingGames(games, is_complete=len(games) < MAX_LISTED_GAMES)

    async def finished_games(self, account_id: str, since: float) -> list[ListedGame]:
        """Those that began at that wall time or later, oldest first, up to a limit."""
        params = {
            "since": str(int(since * 1000)),
            "max": str(MAX_EXPORTED_GAMES),
            "sort": "dateAsc",
            "moves": "false",
        }
        path = f"/api/games/user/{account_id}"
        request = Request("GET", path, params, form_of_reply=Format.JSON_LINES)
        return list(readable(ListedGame, await self._sender.send(_HISTORY, request)))

    async def rating_change(self, game_id: str, color: str) -> int | None:
        request = Request("GET", f"/game/export/{game_id}", game_id=game_id)
        player = (await self._sender.fetch(_EXPORT, request, GameExport)).players.get(color)
        return player.rating_diff if player else None

    async def move(self, game_id: str, uci: str, terms: MoveTerms) -> None:
        """Tries until it is answered or cancelled."""
        kind = Kind(
            "move",
            timeout_s=terms.timeout_s,
            attempts=FOREVER,
            pause_s=terms.pause_s,
            priority="move",
            before_repeating=terms.before_repeating,
        )
        offer = {"offeringDraw": "true"} if terms.offers_draw else None
        await self._sender.send(kind, replace(_game_request(game_id, f"move/{uci}"), params=offer))

    async def end_game(
        self, game_id: str, how: Literal["abort", "resign", "claim-victory"]
    ) -> None:
        """Tries until it is answered or cancelled."""
        kind = Kind(how, timeout_s=5, attempts=FOREVER, priority="urgent")
        await self._sender.send(kind, _game_request(game_id, how))

    async def answer(self, game_id: str, offer: Literal["draw", "takeback"], yes: bool) -> None:
        await self._sender.send(_OFFER, _game_request(game_id, f"{offer}/{'yes' if yes else 'no'}"))

    async def chat(self, game_id: str, room: Room, text: str) -> None:
        await self._sender.send(_CHAT, _game_request(game_id, "chat", {"room": room, "text": text}))

    def _stream(self, request: Request) -> Stream:
        return Stream(self._server, request, self._clock, self.budget, self._report)


def _game_request(game_id: str, action: str, form: dict[str, str] | None = None) -> Request:
    return Request("POST", f"/api/bot/game/{game_id}/{action}", form=form, game_id=game_id)
