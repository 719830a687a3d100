"""The one place that sends a request again."""

import asyncio
import math
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import structlog
import tenacity

from bot.client.connection import Request, Server
from bot.client.errors import (
    NoAnswerError,
    RateLimitError,
    RejectedError,
    RequestError,
    UnavailableError,
    UnreachableError,
    UnwantedError,
)
from bot.client.pool import ConnectionPool
from bot.client.rate_limit import RateLimiter
from bot.common.clock import Clock
from bot.lichess.events import Message
from bot.policy.timeouts import back_off_s

log = structlog.get_logger()

M = TypeVar("M", bound=Message)


def _usual_pause_s(failures: int) -> float:
    return back_off_s(failures, 0.5, 15, random.random())


async def _at_once() -> None:
    pass


@dataclass(frozen=True)
class RequestPolicy:
    """How one kind of request is sent."""

    name: str
    timeout_s: float = 10
    # The first attempt can have a shorter timeout, which doubles whenever it runs out.
    first_timeout_s: float = math.inf
    attempts: float = 3
    pause_s: Callable[[int], float] = _usual_pause_s  # after so many failures
    # Ordinary requests go one at a time for each name, and wait for the rate limit and after a 429.
    # Urgent ones go at once. So do moves, which also have connections of their own.
    priority: Literal["move", "urgent", "ordinary"] = "ordinary"
    # It waits so as to leave this many ordinary requests a minute to other kinds.
    leaves_room_for: int = 0
    # If this is set, a 429 concerns this kind alone, and holds up no other.
    has_own_quota: bool = False
    # This is awaited before a request that may have taken effect is sent again.
    before_repeating: Callable[[], Awaitable[None]] = _at_once
    # This is asked just before each attempt.
    is_wanted: Callable[[], bool] = lambda: True
    # These errors end the attempts, though other kinds would try again.
    final_errors: tuple[type[RequestError], ...] = ()
    # This gets the cause of each failure that is followed by another attempt.
    on_failure: Callable[[str], None] = lambda cause: None


FOREVER = math.inf


class Sender:
    def __init__(self, server: Server, clock: Clock, rate_limit: RateLimiter) -> None:
        self.rate_limit = rate_limit
        self._server = server
        self._clock = clock
        self._for_moves = ConnectionPool(server, clock)
        self._for_the_rest = ConnectionPool(server, clock)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def private_pool(self) -> ConnectionPool:
        """Return a pool for a request whose reply stays open until the caller closes the pool."""
        return ConnectionPool(self._server, self._clock)

    async def send(
        self, policy: RequestPolicy, request: Request, pool: ConnectionPool | None = None
    ) -> Any:
        """Return the reply's JSON. After `UnavailableError`, it may still have taken effect."""
        pool = pool or (self._for_moves if policy.priority == "move" else self._for_the_rest)
        in_doubt, timeout_s = False, min(policy.first_timeout_s, policy.timeout_s)
        try:
            async for attempt in _attempts(policy, request):
                with attempt:
                    if in_doubt:
                        await policy.before_repeating()
                    try:
                        return await self._send_once(policy, request, timeout_s, pool)
                    except UnavailableError as error:
                        in_doubt = True
                        if isinstance(error, NoAnswerError):
                            timeout_s = min(2 * timeout_s, policy.timeout_s)
                        raise
        except (RejectedError, RateLimitError, UnwantedError) as error:
            if in_doubt and not isinstance(error, policy.final_errors):
                raise UnavailableError(
                    f"{error}, after an attempt that may have succeeded"
                ) from None
            raise

    async def fetch(
        self,
        policy: RequestPolicy,
        request: Request,
        model: type[M],
        pool: ConnectionPool | None = None,
    ) -> M:
        reply = await self.send(policy, request, pool)
        try:
            return model.model_validate(reply)
        except ValueError:
            problem = f"the answer to {request.path} is not in Lichess's form"
            raise UnavailableError(problem) from None

    def close(self) -> None:
        self._for_moves.close()
        self._for_the_rest.close()

    async def _send_once(
        self, policy: RequestPolicy, request: Request, timeout_s: float, pool: ConnectionPool
    ) -> Any:
        async def call() -> Any:
            if not policy.is_wanted():
                raise UnwantedError("it is no longer wanted")
            with accounted(policy, request, self.rate_limit, self._clock):
                return await pool.call(request, timeout_s)

        if policy.priority != "ordinary":
            return await call()
        async with self._turns[policy.name]:
            await self.rate_limit.wait_for_room(policy.leaves_room_for)
            return await call()


@contextmanager
def accounted(
    policy: RequestPolicy, request: Request, rate_limit: RateLimiter, clock: Clock
) -> Iterator[None]:
    """Count one attempt at a request against the rate limit, and log it when it is over."""
    is_urgent, began_at, outcome = policy.priority != "ordinary", clock.now(), "not waited for"
    rate_limit.spend(is_urgent)
    try:
        yield
        outcome = "ok"
    except RequestError as error:
        outcome = str(error)
        if isinstance(error, UnreachableError):
            rate_limit.refund(is_urgent)
        elif isinstance(error, RateLimitError) and not policy.has_own_quota:
            rate_limit.note_429(policy.name)
        raise
    finally:
        log.debug(
            "request",
            request=policy.name,
            method=request.method,
            path=request.path,
            outcome=outcome,
            took_ms=round(1000 * (clock.now() - began_at)),
            **request.log_context,
        )


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, UnavailableError) or (
        isinstance(error, RateLimitError) and error.capped_for_s is None
    )


def _attempts(policy: RequestPolicy, request: Request) -> tenacity.AsyncRetrying:
    def tell(state: tenacity.RetryCallState) -> None:
        error = state.outcome and state.outcome.exception()
        context = request.log_context
        log.warning(
            "request failed; trying again", request=policy.name, error=str(error), **context
        )
        policy.on_failure(str(error))

    return tenacity.AsyncRetrying(
        retry=tenacity.retry_if_exception(
            lambda error: _is_transient(error) and not isinstance(error, policy.final_errors)
        ),
        stop=lambda state: state.attempt_number >= policy.attempts,
        wait=lambda state: policy.pause_s(state.attempt_number),
        sleep=asyncio.sleep,
        before_sleep=tell,
        reraise=True,
    )
