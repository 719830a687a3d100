"""A stream of lines that is opened again, whatever ends it."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass
from typing import NoReturn, TypeVar

import structlog

from bot.client.connection import Connection, Request, Server
from bot.client.errors import RateLimitError, RejectedError, RequestError, UnavailableError
from bot.client.quiet import Quiet
from bot.clock import Clock
from bot.reports import Listener, StreamLost, StreamName

T = TypeVar("T")

MAX_LINE_BYTES = 1 << 20
# A stream that ends sooner than this after it opened counts as one more failure.
SETTLED_S = 1.0


@dataclass(frozen=True)
class StreamTerms:
    on_line: Callable[[bytes], None]  # Keep-alives come as empty lines.
    silence_s: Callable[[], float]  # asked anew after each line
    before_opening: Callable[[int], Awaitable[None]]  # given the failures in a row
    on_open: Callable[[], None] = lambda: None
    max_rejections: float = math.inf


class Stream:
    def __init__(
        self, server: Server, request: Request, clock: Clock, quiet: Quiet, report: Listener
    ) -> None:
        self._server = server
        self._request = request
        self._clock = clock
        self._quiet = quiet
        self._report = report
        self._name: StreamName = "game" if request.game_id else "events"
        context = {"game": request.game_id} if request.game_id else {}
        self._log = structlog.get_logger(stream=self._name, **context)
        self._is_stale = False
        self._deadline: asyncio.Timeout | None = None
        self.opened_at: float | None = None  # None while it is down

    async def follow(self, terms: StreamTerms) -> NoReturn:
        """Raises `RejectedError` after `max_rejections` in a row."""
        failures = rejections = 0
        while True:
            await terms.before_opening(failures)
            error, lasted_s = await self._listen_once(terms, failures)
            failures = 1 if lasted_s >= SETTLED_S else failures + 1
            rejections = rejections + 1 if isinstance(error, RejectedError) else 0
            if rejections >= terms.max_rejections:
                raise error
            if isinstance(error, RateLimitError):
                self._quiet.begin(f"{self._name} stream")
            self._log.warning("stream lost; opening it again", cause=str(error))
            self._report(StreamLost(self._name))

    def reopen(self) -> None:
        """Drop the connection, if there is one, for a new one that replays the state."""
        if self.opened_at is None:
            return
        self._is_stale = True
        if self._deadline and not self._deadline.expired():
            self._deadline.reschedule(self._clock.now())

    async def _listen_once(self, terms: StreamTerms, failures: int) -> tuple[RequestError, float]:
        """What ended the connection, and for how long it was open."""
        try:
            with closing(Connection(self._server)) as connection:
                # On a slow network a fixed limit might never be met.
                patience_s = terms.silence_s() * min(1 + failures / 4, 2)
                await self._within(patience_s, connection.open_stream(self._request))
                self.opened_at = self._clock.now()
                terms.on_open()
                await self._read_lines(connection, terms)
        except RequestError as error:
            return error, 0.0 if self.opened_at is None else self._clock.now() - self.opened_at
        finally:
            self.opened_at, self._is_stale = None, False

    async def _read_lines(self, connection: Connection, terms: StreamTerms) -> NoReturn:
        unfinished = b""
        while chunk := await self._within(terms.silence_s(), connection.read()):
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            if len(unfinished) > MAX_LINE_BYTES:
                raise UnavailableError("a line has no end")
            for line in lines:
                terms.on_line(line)
        if unfinished:
            terms.on_line(unfinished)
        raise UnavailableError("closed by the server")

    async def _within(self, seconds: float, step: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(0 if self._is_stale else seconds) as self._deadline:
                return await step
        except TimeoutError:
            cause = (
                "it may have missed something" if self._is_stale else f"{seconds:.1f} s of silence"
            )
            raise UnavailableError(cause) from None
        finally:
            self._deadline = None
