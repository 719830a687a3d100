"""The cloud's evaluations, and what other hosts serve: the explorer, the tablebase, block lists."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import chess

from bot.answers import CloudEvaluation, ExplorerPosition, TablePosition
from bot.client.connection import Request, Server
from bot.client.errors import TokenError, UnavailableError
from bot.client.formats import Format
from bot.client.quiet import Quiet
from bot.client.retry import Kind, Sender
from bot.clock import Clock
from bot.lichess import service_origin
from bot.reports import Listener

_FILE = Kind("block list", attempts=1)


class LookUpClient:
    """Only the explorer gets the token. A 429 from another host quietens that host alone."""

    def __init__(self, server: Server, sender: Sender, clock: Clock, report: Listener) -> None:
        self._clock = clock
        self._report = report
        self._lichess = sender
        self._explorer = self._other_host(service_origin(server.origin, "explorer"), server.token)
        self._tablebase = self._other_host(service_origin(server.origin, "tablebase"))

    def close(self) -> None:
        self._explorer.close()
        self._tablebase.close()

    async def cloud(self, board: chess.Board, lines: int, tries: int) -> CloudEvaluation:
        request = Request("GET", "/api/cloud-eval", _position(board) | {"multiPv": str(lines)})
        return await self._lichess.fetch(_hurried("cloud", tries), request, CloudEvaluation)

    async def explorer(
        self, board: chess.Board, source: str, player: str, tries: int
    ) -> ExplorerPosition:
        params = _position(board) | {"topGames": "0", "recentGames": "0"}
        if source == "player":
            params |= {"player": player, "color": chess.COLOR_NAMES[board.turn]}
        request = Request("GET", f"/{source}", params, form_of_reply=Format.JSON_LINES)
        with _sparing_the_daemon():
            # A player's games come as several lines, each more complete than the one before.
            *_, last = await self._explorer.send(_hurried("explorer", tries), request)
            return ExplorerPosition.model_validate(last)

    async def tablebase(self, board: chess.Board, tries: int) -> TablePosition:
        request = Request("GET", "/standard", {"fen": board.fen()})
        with _sparing_the_daemon():
            return await self._tablebase.fetch(_hurried("tablebase", tries), request, TablePosition)

    async def file(self, url: str) -> bytes:
        parts = urlsplit(url)
        sender = self._other_host(f"{parts.scheme}://{parts.netloc}")
        with closing(sender), _sparing_the_daemon():
            return bytes(await sender.send(_FILE, Request("GET", url, form_of_reply=Format.BYTES)))

    def _other_host(self, origin: str, token: str = "") -> Sender:
        return Sender(Server(origin, token), self._clock, Quiet(self._clock, self._report))


def _hurried(name: str, tries: int) -> Kind:
    """The caller has the deadline."""
    return Kind(name, attempts=tries, pause_s=lambda _: 0.05)


def _position(board: chess.Board) -> dict[str, str]:
    return {"fen": board.fen(), "variant": "chess960" if board.chess960 else "standard"}


@contextmanager
def _sparing_the_daemon() -> Iterator[None]:
    """What another host makes of the token is no reason to stop."""
    try:
        yield
    except TokenError:
        raise UnavailableError("the host refuses us") from None
    except ValueError:
        raise UnavailableError("the answer is not in Lichess's form") from None
