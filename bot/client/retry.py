"""The one place that sends a request again."""

import asyncio
import math
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import structlog
import tenacity

from bot.client.connection import Request, Server
from bot.client.errors import (
    NoAnswerError,
    RateLimitError,
    RejectedError,
    RequestError,
    UnavailableError,
    UnwantedError,
)
from bot.client.pool import ConnectionPool
from bot.client.quiet import Quiet
from bot.clock import Clock
from bot.events import Message
from bot.policy.patience import back_off_s

log = structlog.get_logger()

M = TypeVar("M", bound=Message)


def _usual_pause_s(failures: int) -> float:
    return back_off_s(failures, 0.5, 15, random.random())


async def _at_once() -> None:
    pass


@dataclass(frozen=True)
class Kind:
    """How one kind of request is sent."""

    name: str
    timeout_s: float = 10
    # A shorter timeout for the first attempt, which doubles whenever it runs out.
    first_timeout_s: float = math.inf
    attempts: float = 3
    pause_s: Callable[[int], float] = _usual_pause_s  # after so many failures
    # An urgent request has connections of its own, and waits neither for others nor after a 429.
    # The rest go one at a time for each kind.
    is_urgent: bool = False
    # Awaited before sending again what may have taken effect.
    before_repeating: Callable[[], Awaitable[None]] = _at_once
    # Asked at the last moment before each attempt.
    is_wanted: Callable[[], bool] = lambda: True
    # Not tried again, though they would be for other kinds.
    final_errors: tuple[type[RequestError], ...] = ()


FOREVER = math.inf


class Sender:
    def __init__(self, server: Server, clock: Clock, quiet: Quiet) -> None:
        self._quiet = quiet
        self._urgent = ConnectionPool(server, clock)
        self._ordinary = ConnectionPool(server, clock)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def send(self, kind: Kind, request: Request) -> Any:
        """The reply's JSON. `UnavailableError` means that the request may have taken effect."""
        in_doubt, timeout_s = False, min(kind.first_timeout_s, kind.timeout_s)
        try:
            async for attempt in _attempts(kind, request):
                with attempt:
                    if in_doubt:
                        await kind.before_repeating()
                    try:
                        return await self._send_once(kind, request, timeout_s)
                    except UnavailableError as error:
                        in_doubt = True
                        if isinstance(error, NoAnswerError):
                            timeout_s = min(2 * timeout_s, kind.timeout_s)
                        raise
        except (RejectedError, RateLimitError, UnwantedError) as error:
            if in_doubt:
                raise UnavailableError(
                    f"{error}, after an attempt that may have succeeded"
                ) from None
            raise

    async def fetch(self, kind: Kind, request: Request, model: type[M]) -> M:
        reply = await self.send(kind, request)
        try:
            return model.model_validate(reply)
        except ValueError:
            problem = f"the answer to {request.path} is not in Lichess's form"
            raise UnavailableError(problem) from None

    def close(self) -> None:
        self._urgent.close()
        self._ordinary.close()

    async def _send_once(self, kind: Kind, request: Request, timeout_s: float) -> Any:
        try:
            if kind.is_urgent:
                return await self._urgent.call(request, timeout_s)
            async with self._turns[kind.name]:
                await self._quiet.wait_out()
                if not kind.is_wanted():
                    raise UnwantedError("it is no longer wanted")
                return await self._ordinary.call(request, timeout_s)
        except RateLimitError:
            self._quiet.begin(kind.name)
            raise


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, UnavailableError) or (
        isinstance(error, RateLimitError) and error.capped_for_s is None
    )


def _attempts(kind: Kind, request: Request) -> tenacity.AsyncRetrying:
    def tell(state: tenacity.RetryCallState) -> None:
        game = {"game": request.game_id} if request.game_id else {}
        error = state.outcome and state.outcome.exception()
        log.warning("request failed; trying again", request=kind.name, error=str(error), **game)

    return tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception(
            lambda error: _is_transient(error) and not isinstance(error, kind.final_errors)
        ),
        stop=lambda state: state.attempt_number >= kind.attempts,
        wait=lambda state: kind.pause_s(state.attempt_number),
        sleep=asyncio.sleep,
        before_sleep=tell,
        reraise=True,
    )
