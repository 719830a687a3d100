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
from bot.client.rate_limit import RequestBudget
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
    # Ordinary requests go one at a time for each kind, and wait for room in the budget and after a
    # 429. Urgent ones go at once. So do moves, which also have connections of their own.
    priority: Literal["move", "urgent", "ordinary"] = "ordinary"
    # So many ordinary requests a minute are kept for other kinds.
    leaves_room_for: int = 0
    # A 429 is then about this kind alone, and holds up no other.
    has_own_quota: bool = False
    # Awaited before sending again what may have taken effect.
    before_repeating: Callable[[], Awaitable[None]] = _at_once
    # Asked at the last moment before each attempt.
    is_wanted: Callable[[], bool] = lambda: True
    # Not tried again, though they would be for other kinds.
    final_errors: tuple[type[RequestError], ...] = ()
    # Given the cause of each failure that is followed by another attempt.
    on_failure: Callable[[str], None] = lambda cause: None


FOREVER = math.inf


class Sender:
    def __init__(self, server: Server, clock: Clock, budget: RequestBudget) -> None:
        self.budget = budget
        self._server = server
        self._clock = clock
        self._for_moves = ConnectionPool(server, clock)
        self._for_the_rest = ConnectionPool(server, clock)
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def private_pool(self) -> ConnectionPool:
        """For a request whose reply stays open until the caller closes the pool."""
        return ConnectionPool(self._server, self._clock)

    async def send(self, kind: Kind, request: Request, pool: ConnectionPool | None = None) -> Any:
        """The reply's JSON. `UnavailableError` means that the request may have taken effect."""
        pool = pool or (self._for_moves if kind.priority == "move" else self._for_the_rest)
        in_doubt, timeout_s = False, min(kind.first_timeout_s, kind.timeout_s)
        try:
            async for attempt in _attempts(kind, request):
                with attempt:
                    if in_doubt:
                        await kind.before_repeating()
                    try:
                        return await self._send_once(kind, request, timeout_s, pool)
                    except UnavailableError as error:
                        in_doubt = True
                        if isinstance(error, NoAnswerError):
                            timeout_s = min(2 * timeout_s, kind.timeout_s)
                        raise
        except (RejectedError, RateLimitError, UnwantedError) as error:
            if in_doubt and not isinstance(error, kind.final_errors):
                raise UnavailableError(
                    f"{error}, after an attempt that may have succeeded"
                ) from None
            raise

    async def fetch(
        self, kind: Kind, request: Request, model: type[M], pool: ConnectionPool | None = None
    ) -> M:
        reply = await self.send(kind, request, pool)
        try:
            return model.model_validate(reply)
        except ValueError:
            problem = f"the answer to {request.path} is not in Lichess's form"
            raise UnavailableError(problem) from None

    def close(self) -> None:
        self._for_moves.close()
        self._for_the_rest.close()

    async def _send_once(
        self, kind: Kind, request: Request, timeout_s: float, pool: ConnectionPool
    ) -> Any:
        async def call() -> Any:
            if not kind.is_wanted():
                raise UnwantedError("it is no longer wanted")
            with accounted(kind, request, self.budget, self._clock):
                return await pool.call(request, timeout_s)

        if kind.priority != "ordinary":
            return await call()
        async with self._turns[kind.name]:
            await self.budget.wait_for_room(kind.leaves_room_for)
            return await call()


@contextmanager
def accounted(kind: Kind, request: Request, budget: RequestBudget, clock: Clock) -> Iterator[None]:
    """Counts one attempt at a request against the budget, and logs it once it is over."""
    is_urgent, began_at, outcome = kind.priority != "ordinary", clock.now(), "not waited for"
    budget.spend(is_urgent)
    try:
        yield
        outcome = "ok"
    except RequestError as error:
        outcome = str(error)
        if isinstance(error, UnreachableError):
            budget.refund(is_urgent)
        elif isinstance(error, RateLimitError) and not kind.has_own_quota:
            budget.note_429(kind.name)
        raise
    finally:
        log.debug(
            "request",
            request=kind.name,
            method=request.method,
            # The address of a file on another site may hold a secret.
            path=request.path if request.path.startswith("/") else None,
            outcome=outcome,
            took_ms=round(1000 * (clock.now() - began_at)),
            **request.log_context,
        )


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, UnavailableError) or (
        isinstance(error, RateLimitError) and error.capped_for_s is None
    )


def _attempts(kind: Kind, request: Request) -> tenacity.AsyncRetrying:
    def tell(state: tenacity.RetryCallState) -> None:
        error = state.outcome and state.outcome.exception()
        context = request.log_context
        log.warning("request failed; trying again", request=kind.name, error=str(error), **context)
        kind.on_failure(str(error))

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
