"""The cloud's evaluations, and what other hosts serve: the explorer, the tablebase, block lists."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Literal, get_args
from urllib.parse import urlsplit

import chess

from bot.answers import CloudEvaluation, ExplorerPosition, TablePosition
from bot.client.connection import Request, Server
from bot.client.errors import RateLimitError, RejectedError, TokenError, UnavailableError
from bot.client.formats import Format
from bot.client.rate_limit import RequestBudget, SourceRest
from bot.client.retry import Kind, Sender
from bot.clock import Clock
from bot.lichess import service_origin
from bot.reports import Listener

OnlineSourceName = Literal["cloud", "explorer", "tablebase"]

_FILE = Kind("block list", attempts=1)


class LookUpClient:
    """Of the other hosts, only the explorer gets the token. The caller has the deadline."""

    def __init__(self, server: Server, sender: Sender, clock: Clock, report: Listener) -> None:
        self._clock = clock
        self._report = report
        self._senders: dict[OnlineSourceName, Sender] = {
            "cloud": sender,
            "explorer": self._other_host(service_origin(server.origin, "explorer"), server.token),
            "tablebase": self._other_host(service_origin(server.origin, "tablebase")),
        }
        self._rests = {name: SourceRest(name, clock, report) for name in get_args(OnlineSourceName)}

    def close(self) -> None:
        self._senders["explorer"].close()
        self._senders["tablebase"].close()

    def is_available(self, source: OnlineSourceName) -> bool:
        """Whether a look-up would be sent at once."""
        return not self._rests[source].is_on and self._senders[source].budget.has_room

    async def cloud(
        self, board: chess.Board, variant: str, lines: int, tries: int
    ) -> CloudEvaluation:
        params = {"fen": board.fen(), "variant": variant, "multiPv": str(lines)}
        with self._asking("cloud", tries) as kind:
            request = Request("GET", "/api/cloud-eval", params)
            return await self._senders["cloud"].fetch(kind, request, CloudEvaluation)

    async def explorer(
        self, board: chess.Board, variant: str, source: str, player: str, tries: int
    ) -> ExplorerPosition:
        sender = self._senders["explorer"]
        params = {"fen": board.fen(), "variant": variant, "topGames": "0", "recentGames": "0"}
        request = Request("GET", f"/{source}", params, form_of_reply=Format.JSON_LINES)
        with self._asking("explorer", tries) as kind:
            if source != "player":
                first, *_ = await sender.send(kind, request)
                return ExplorerPosition.model_validate(first)
            # More lines follow for as long as it takes to index that player's latest games.
            params |= {"player": player, "color": chess.COLOR_NAMES[board.turn]}
            request = replace(request, params=params, form_of_reply=Format.FIRST_JSON_LINE)
            with closing(sender.private_pool()) as pool:
                return await sender.fetch(kind, request, ExplorerPosition, pool)

    async def tablebase(self, board: chess.Board, tries: int) -> TablePosition:
        request = Request("GET", "/standard", {"fen": board.fen()})
        with self._asking("tablebase", tries) as kind:
            return await self._senders["tablebase"].fetch(kind, request, TablePosition)

    async def file(self, url: str) -> bytes:
        parts = urlsplit(url)
        sender = self._other_host(f"{parts.scheme}://{parts.netloc}")
        with closing(sender), _sparing_the_daemon():
            return bytes(await sender.send(_FILE, Request("GET", url, form_of_reply=Format.BYTES)))

    @contextmanager
    def _asking(self, source: OnlineSourceName, tries: int) -> Iterator[Kind]:
        rest = self._rests[source]
        try:
            with _sparing_the_daemon():
                yield Kind(
                    source,
                    attempts=tries,
                    pause_s=lambda _: 0.05,
                    has_own_quota=True,
                    final_errors=(RateLimitError,),
                )
        except RateLimitError:
            rest.begin()
            raise
        except RejectedError:
            rest.note_answer()
            raise
        rest.note_answer()

    def _other_host(self, origin: str, token: str = "") -> Sender:
        return Sender(Server(origin, token), self._clock, RequestBudget(self._clock, self._report))


@contextmanager
def _sparing_the_daemon() -> Iterator[None]:
    """What a look-up makes of the token is no reason to stop."""
    try:
        yield
    except TokenError:
        raise UnavailableError("the host refuses us") from None
    except ValueError:
        raise UnavailableError("the answer is not in Lichess's form") from None
