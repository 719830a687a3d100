"""The endpoints of the account and its games, each with its timeouts and retries."""

import json
import logging
import random
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from bot.client.challenges import ChallengeClient
from bot.client.connection import Request, Server
from bot.client.errors import ForeignReplyError, RateLimitError, RequestError
from bot.client.lag import LagMeter
from bot.client.look_ups import LookUpClient
from bot.client.rate_limit import RateLimiter
from bot.client.retry import FOREVER, RequestPolicy, Sender
from bot.client.stream import Stream
from bot.common.clock import Clock
from bot.lichess.events import Account, GameSummary, Message, Room, readable
from bot.lichess.responses import GameExport, ListedGame, PlayerChat, SaidLine
from bot.model.reports import Listener
from bot.policy.timeouts import TURN_CHECKS, login_pause_s

# At DEBUG, berserk logs the bodies of requests.
logging.getLogger("berserk").setLevel(logging.INFO)

JSON = "application/json"
MAX_LISTED_GAMES = 50
MAX_EXPORTED_GAMES = 200

# These are tried once. A caller that needs the answer asks again later.
_ONGOING = RequestPolicy("look-up", timeout_s=3, attempts=1)
_ACCOUNT = RequestPolicy("account", attempts=1)
_SCOPE = RequestPolicy("scope", timeout_s=3, attempts=1)
_CHAT = RequestPolicy("chat", timeout_s=5, attempts=1, leaves_room_for=10)
_READ_CHAT = RequestPolicy("read chat", timeout_s=5, attempts=1, leaves_room_for=25)
_UPGRADE = RequestPolicy("upgrade", attempts=1)
_OFFER = RequestPolicy("offer", timeout_s=5)
_EXPORT = RequestPolicy("export", attempts=1)
_HISTORY = RequestPolicy("history", timeout_s=30, attempts=1)
# The clocks of the last run's games are running, and those games wait for this.
_LOG_IN = RequestPolicy(
    "account",
    first_timeout_s=1.5,
    attempts=FOREVER,
    pause_s=lambda failures: login_pause_s(failures, random.random()),
)


@dataclass(frozen=True)
class MoveOptions:
    """A move's timeout and the pauses between its attempts depend on its game's clock."""

    timeout_s: float
    pause_s: Callable[[int], float]
    before_repeating: Callable[[], Awaitable[None]]
    offers_draw: bool = False


class _NowPlaying(Message):
    games: list[GameSummary]


@dataclass(frozen=True)
class OngoingGames:
    games: list[GameSummary]
    is_complete: bool  # Lichess lists only so many.


class Client:
    """Methods raise `RequestError` once their retries are spent, and `TokenError` at once."""

    def __init__(self, origin: str, token: str, clock: Clock, report: Listener) -> None:
        self.origin = origin
        self.rate_limit = RateLimiter(clock, report)
        self.lag = LagMeter()
        self._turn_checks = TURN_CHECKS
        self._server = Server(origin, token)
        self._clock = clock
        self._report = report
        self._sender = Sender(self._server, clock, self.rate_limit)
        self.challenges = ChallengeClient(self._sender)
        self.look_ups = LookUpClient(self._server, self._sender, clock, report)

    def close(self) -> None:
        self.look_ups.close()
        self._sender.close()

    def event_stream(self) -> Stream:
        return self._stream("/api/stream/event")

    def game_stream(self, game_id: str) -> Stream:
        return self._stream(f"/api/bot/game/stream/{game_id}", game_id)

    async def account(self, policy: RequestPolicy = _ACCOUNT) -> Account:
        return await self._sender.fetch(policy, Request(lambda http: http.account.get()), Account)

    async def log_in(self, has_worked_before: bool, on_failure: Callable[[str], None]) -> Account:
        """Try until the server answers or the call is cancelled, with two exceptions.

        A token that has worked before gives up at a 429, since the caller knows its account. A new
        one gives up at a reply that is not Lichess's, since the address is then probably wrong.
        """
        final_error = RateLimitError if has_worked_before else ForeignReplyError
        policy = replace(_LOG_IN, final_errors=(final_error,), on_failure=on_failure)
        return await self.account(policy)

    async def upgrade_to_bot(self) -> None:
        request = Request(lambda http: http.account.upgrade_to_bot())  # type: ignore[no-untyped-call]
        await self._sender.send(_UPGRADE, request)

    async def check_scope(self) -> None:
        """Lichess checks the scope before it looks for the game, so any id will do.

        Its endpoint for testing a token would need the token in the body of the request.
        """
        request = Request(lambda http: http.get_lines("/api/bot/game/00000000/chat"))
        with suppress(RequestError):
            await self._sender.send(_SCOPE, request)

    async def ongoing_games(self, urgent_within_s: float | None = None) -> OngoingGames:
        """With `urgent_within_s`, the request waits for no other and has that timeout."""
        policy = _ONGOING
        if urgent_within_s is not None:
            policy = replace(policy, priority="urgent", timeout_s=urgent_within_s)
        request = Request(lambda http: {"games": http.games.get_ongoing(MAX_LISTED_GAMES)})
        games = (await self._sender.fetch(policy, request, _NowPlaying)).games
        return OngoingGames(games, is_complete=len(games) < MAX_LISTED_GAMES)

    @property
    def next_turn_check_at(self) -> float:
        """All games share one allowance of calls to `is_opponents_turn`."""
        return self._turn_checks.available_at

    async def is_opponents_turn(self, game_id: str, timeout_s: float) -> bool:
        """Return False if it is our move, the game is over, or the server did not say."""
        self._turn_checks = self._turn_checks.used_at(self._clock.now())
        try:
            ongoing = await self.ongoing_games(urgent_within_s=timeout_s)
        # The caller would reopen its stream, and only get a 429 as well.
        except RateLimitError:
            return True
        except RequestError:
            return False
        listed = next((game for game in ongoing.games if game.id == game_id), None)
        # Lichess lists the games that wait for us first.
        return not listed.is_my_turn if listed else not ongoing.is_complete

    async def finished_games(self, account_id: str, since: float) -> list[ListedGame]:
        """Return up to `MAX_EXPORTED_GAMES` that began at that wall time or later, oldest first."""
        params = {
            "since": str(int(since * 1000)),
            "max": str(MAX_EXPORTED_GAMES),
            "sort": "dateAsc",
            "moves": "false",
        }
        request = Request(lambda http: http.get_lines(f"/api/games/user/{account_id}", params))
        return list(readable(ListedGame, await self._sender.send(_HISTORY, request)))

    async def rating_change(self, game_id: str, color: str) -> int | None:
        request = Request(lambda http: http.games.export(game_id), game_id)
        player = (await self._sender.fetch(_EXPORT, request, GameExport)).players.get(color)
        return player.rating_diff if player else None

    async def move(self, game_id: str, uci: str, options: MoveOptions) -> None:
        """Try until the server answers or the call is cancelled."""
        policy = RequestPolicy(
            "move",
            timeout_s=options.timeout_s,
            attempts=FOREVER,
            pause_s=options.pause_s,
            priority="move",
            before_repeating=options.before_repeating,
        )
        request = Request(lambda http: http.bots.make_move(game_id, uci), game_id)
        if options.offers_draw:
            request = _post_to_game(game_id, f"move/{uci}", {"offeringDraw": "true"})
        await self._sender.send(policy, request)

    async def end_game(
        self, game_id: str, how: Literal["abort", "resign", "claim-victory"]
    ) -> None:
        """Try until the server answers or the call is cancelled."""
        requests = {
            "abort": Request(lambda http: http.bots.abort_game(game_id), game_id),
            "resign": Request(lambda http: http.bots.resign_game(game_id), game_id),
            "claim-victory": _post_to_game(game_id, "claim-victory"),
        }
        policy = RequestPolicy(how, timeout_s=5, attempts=FOREVER, priority="urgent")
        await self._sender.send(policy, requests[how])

    async def answer(self, game_id: str, offer: Literal["draw", "takeback"], yes: bool) -> None:
        await self._sender.send(_OFFER, _post_to_game(game_id, f"{offer}/{'yes' if yes else 'no'}"))

    async def chat(self, game_id: str, room: Room, text: str) -> None:
        is_public = room == "spectator"
        request = Request(lambda http: http.bots.post_message(game_id, text, is_public), game_id)
        await self._sender.send(_CHAT, request)

    async def player_chat(self, game_id: str) -> list[SaidLine]:
        """A finished game has no stream, so this is the only way to hear its chat."""
        path = f"/api/bot/game/{game_id}/chat"
        request = Request(
            lambda http: {"lines": json.loads(http.get_bytes(path, mime=JSON))}, game_id
        )
        return (await self._sender.fetch(_READ_CHAT, request, PlayerChat)).lines

    def _stream(self, path: str, game_id: str | None = None) -> Stream:
        request = Request(lambda http: http.open_stream("GET", path), game_id)
        return Stream(self._server, request, self._clock, self.rate_limit, self._report)


def _post_to_game(game_id: str, action: str, params: dict[str, str] | None = None) -> Request:
    """berserk has these actions only for the Board API, which is closed to bots."""
    return Request(lambda http: http.post(f"/api/bot/game/{game_id}/{action}", params), game_id)
