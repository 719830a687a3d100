"""The cloud's evaluations, and what other hosts serve: the explorer, the tablebase, block lists."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Literal, cast, get_args
from urllib.parse import urlsplit

import chess
from berserk.types import VariantKey

from bot.client.connection import Request, Server
from bot.client.errors import RateLimitError, RejectedError, TokenError, UnavailableError
from bot.client.rate_limit import RateLimiter, SourceBackOff
from bot.client.retry import RequestPolicy, Sender
from bot.common.clock import Clock
from bot.lichess.limits import service_origin
from bot.lichess.responses import CloudEvaluation, ExplorerPosition, TablebasePosition
from bot.model.reports import Listener

OnlineSourceName = Literal["cloud", "explorer", "tablebase"]
TablebaseVariant = Literal["standard", "atomic", "antichess"]

_FILE = RequestPolicy("block list", attempts=1)


class LookUpClient:
    """Of the other hosts, only the explorer gets the token. The caller sets the deadline."""

    def __init__(self, server: Server, sender: Sender, clock: Clock, report: Listener) -> None:
        self._clock = clock
        self._report = report
        self._senders: dict[OnlineSourceName, Sender] = {
            "cloud": sender,
            "explorer": self._other_host(service_origin(server.origin, "explorer"), server.token),
            "tablebase": self._other_host(service_origin(server.origin, "tablebase")),
        }
        self._back_offs = {
            name: SourceBackOff(name, clock, report) for name in get_args(OnlineSourceName)
        }

    def close(self) -> None:
        self._senders["explorer"].close()
        self._senders["tablebase"].close()

    def is_available(self, source: OnlineSourceName) -> bool:
        """Whether a look-up would be sent at once."""
        return not self._back_offs[source].is_on and self._senders[source].rate_limit.has_room

    async def cloud(
        self, board: chess.Board, variant: str, lines: int, tries: int
    ) -> CloudEvaluation:
        fen, key = board.fen(), cast(VariantKey, variant)
        request = Request(lambda http: http.analysis.get_cloud_evaluation(fen, lines, key))
        with self._asking("cloud", tries) as policy:
            return await self._senders["cloud"].fetch(policy, request, CloudEvaluation)

    async def explorer(
        self, board: chess.Board, variant: str, source: str, player: str, tries: int
    ) -> ExplorerPosition:
        sender, path = self._senders["explorer"], f"/{source}"
        params = {"fen": board.fen(), "variant": variant, "topGames": "0", "recentGames": "0"}
        with self._asking("explorer", tries) as policy:
            if source != "player":
                request = Request(lambda http: http.get_lines(path, params))
                first, *_ = await sender.send(policy, request)
                return ExplorerPosition.model_validate(first)
            # More lines follow for as long as it takes to index that player's latest games.
            params |= {"player": player, "color": chess.COLOR_NAMES[board.turn]}
            request = Request(lambda http: http.first_line("GET", path, params))
            with closing(sender.private_pool()) as pool:
                return await sender.fetch(policy, request, ExplorerPosition, pool)

    async def tablebase(
        self, board: chess.Board, variant: TablebaseVariant, tries: int
    ) -> TablebasePosition:
        fen = board.fen()
        request = Request(lambda http: http.tablebase.look_up(fen, variant))
        with self._asking("tablebase", tries) as policy:
            return await self._senders["tablebase"].fetch(policy, request, TablebasePosition)

    async def file(self, url: str) -> bytes:
        parts = urlsplit(url)
        sender = self._other_host(f"{parts.scheme}://{parts.netloc}")
        # The address of a file on another site may hold a secret.
        request = Request(lambda http: http.get_bytes(url), hides_path=True)
        with closing(sender), _never_fatal():
            return bytes(await sender.send(_FILE, request))

    @contextmanager
    def _asking(self, source: OnlineSourceName, tries: int) -> Iterator[RequestPolicy]:
        back_off = self._back_offs[source]
        try:
            with _never_fatal():
                yield RequestPolicy(
                    source,
                    attempts=tries,
                    pause_s=lambda _: 0.05,
                    has_own_quota=True,
                    final_errors=(RateLimitError,),
                )
        except RateLimitError:
            back_off.begin()
            raise
        except RejectedError:
            back_off.note_answer()
            raise
        back_off.note_answer()

    def _other_host(self, origin: str, token: str = "") -> Sender:
        return Sender(Server(origin, token), self._clock, RateLimiter(self._clock, self._report))


@contextmanager
def _never_fatal() -> Iterator[None]:
    """A host's refusal of the token, or an unreadable answer, only fails this look-up."""
    try:
        yield
    except TokenError:
        raise UnavailableError("the host refuses us") from None
    except ValueError:
        raise UnavailableError("the answer is not in Lichess's form") from None
