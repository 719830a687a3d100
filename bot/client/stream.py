"""A stream of lines that is opened again, whatever ends it."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import NoReturn

import structlog

from bot.client.connection import Connection, Request, Server
from bot.client.errors import NoAnswerError, RejectedError, RequestError, UnavailableError
from bot.client.rate_limit import RateLimiter
from bot.client.retry import RequestPolicy, accounted
from bot.common.clock import Clock
from bot.common.tasks import Scope, wait_at_most
from bot.model.reports import Listener, StreamLost, StreamName

MAX_LINE_BYTES = 1 << 20
# A stream that ends sooner than this after it opened counts as one more failure.
SETTLED_S = 1.0
LONGEST_LOGGED_LINE = 8000
# A game's full id is the player's own secret.
_FULL_ID = re.compile(r'("fullId"\s*:\s*")[^"]*')


@dataclass(frozen=True)
class StreamOptions:
    on_line: Callable[[bytes], None]  # Keep-alives come as empty lines.
    opening_s: Callable[[], float]  # how long the server may take to answer
    silence_s: Callable[[], float]  # how long it may then go without a line
    before_opening: Callable[[int], Awaitable[None]]  # given the failures in a row
    on_open: Callable[[], None] = lambda: None
    max_rejections: float = math.inf


@dataclass(eq=False)
class Stream:
    """When it is reopened, the old connection is read until the new one is open."""

    server: Server
    request: Request
    clock: Clock
    rate_limit: RateLimiter
    report: Listener

    def __post_init__(self) -> None:
        self._name: StreamName = "game" if self.request.game_id else "events"
        self._log = structlog.get_logger(stream=self._name, **self.request.log_context)
        self._reading: asyncio.Task[None] | None = None
        self._opened_at = self._heard_at = -math.inf
        self._end: str | None = "not yet opened"  # why the connection is gone, if it is
        self._silence_s: Callable[[], float] = lambda: math.inf
        self._is_doubted = self._wants_replay = False
        self._has_trouble = asyncio.Event()

    @property
    def opened_at(self) -> float | None:
        """This is None while the stream is down, or has missed a keep-alive."""
        return None if self._end or self._silent_in_s <= 1e-6 else self._opened_at

    async def follow(self, options: StreamOptions) -> NoReturn:
        """Keep the stream open. Raise `RejectedError` after `max_rejections` in a row."""
        scope, self._silence_s = Scope(), options.silence_s
        try:
            await scope.run(self._keep_open(options, scope))
        finally:
            self._end = "no longer followed"

    def reopen(self) -> None:
        """Ask for a new connection, which replays the state, since events may be missing."""
        self._is_doubted = True
        self._has_trouble.set()

    def trust(self) -> None:
        """Cancel `reopen`, unless the new connection is already on its way."""
        self._is_doubted = False

    def replay(self) -> None:
        """Do as `reopen` does, but do not count or log the stream as lost."""
        self._wants_replay = True
        self._has_trouble.set()

    @property
    def _silent_in_s(self) -> float:
        return self._heard_at + self._silence_s() - self.clock.now()

    @property
    def _needs_opening(self) -> bool:
        return self.opened_at is None or self._is_doubted or self._wants_replay

    async def _keep_open(self, options: StreamOptions, scope: Scope) -> NoReturn:
        failures = rejections = 0
        while True:
            await options.before_opening(failures)
            try:
                if self._needs_opening:
                    await self._open(options, failures, scope)
            except RequestError as error:
                failures += 1
                rejections = rejections + 1 if isinstance(error, RejectedError) else 0
                if rejections >= options.max_rejections:
                    raise
                self._tell_of_loss(str(error))
                continue
            rejections = 0
            if cause := await self._next_trouble():
                failures = 1 if self.clock.now() - self._opened_at >= SETTLED_S else failures + 1
                self._tell_of_loss(cause)
            else:
                failures = 0

    async def _open(self, options: StreamOptions, failures: int, scope: Scope) -> None:
        # On a slow network a fixed limit might never be met.
        timeout_s = options.opening_s() * min(1 + failures / 4, 2)
        policy = RequestPolicy(f"{self._name} stream", priority="urgent")
        with (
            ExitStack() as on_failure,
            accounted(policy, self.request, self.rate_limit, self.clock),
        ):
            connection = Connection(self.server)
            on_failure.callback(connection.close)
            try:
                async with asyncio.timeout(timeout_s):
                    await connection.call(self.request)
            except TimeoutError:
                raise NoAnswerError(f"no answer in {timeout_s:.1f} s") from None
            on_failure.pop_all()
        if self._reading:
            self._reading.cancel()
        self._reading = scope.spawn(self._read(connection, options))
        self._reading.add_done_callback(lambda _: connection.close())
        self._opened_at = self._heard_at = self.clock.now()
        self._end, self._is_doubted, self._wants_replay = None, False, False
        options.on_open()

    async def _next_trouble(self) -> str | None:
        """Wait until a new connection is needed. Return the cause, or None for a replay."""
        while not self._needs_opening:
            self._has_trouble.clear()
            await wait_at_most(self._silent_in_s, self._has_trouble)
        if self._end or self._is_doubted:
            return self._end or "it may have missed something"
        return f"{self._silence_s():.1f} s of silence" if self.opened_at is None else None

    async def _read(self, connection: Connection, options: StreamOptions) -> None:
        unfinished = b""
        try:
            while chunk := await connection.read_stream():
                self._heard_at = self.clock.now()
                *lines, unfinished = (unfinished + chunk).split(b"\n")
                if len(unfinished) > MAX_LINE_BYTES:
                    raise UnavailableError("a line has no end")
                for line in lines:
                    self._deliver(line, options)
            if unfinished:
                self._deliver(unfinished, options)
            self._end = "closed by the server"
        except RequestError as error:
            self._end = str(error)
        self._has_trouble.set()

    def _deliver(self, line: bytes, options: StreamOptions) -> None:
        if line.strip():
            text = line[:LONGEST_LOGGED_LINE].decode(errors="replace")
            self._log.debug("event", line=_FULL_ID.sub(r"\1(hidden)", text))
        options.on_line(line)

    def _tell_of_loss(self, cause: str) -> None:
        self._log.warning("stream lost; opening it again", cause=cause)
        self.report(StreamLost(self._name))
