"""The owner of all challenges: those that wait for a slot, and those that have reserved one."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass

import structlog

from bot.client import RejectedError, RequestError, UnavailableError
from bot.events import Challenge, ChallengeCreated
from bot.game import GameContext
from bot.policy.challenges import DeclineReason, decline_reason
from bot.tasks import Scope

log = structlog.get_logger()

MAX_QUEUED = 50
LONGEST_WAIT_S = 600.0
# Declines go one at a time. Past this many in line, a challenge is left to lapse.
MAX_PENDING_DECLINES = 200
START_TIMEOUT_S = 20.0


@dataclass(frozen=True)
class _Queued:
    challenge: Challenge
    since: float


class Lobby:
    """A reservation is a task. It ends once, however that comes about, so it cannot leak."""

    def __init__(
        self,
        context: GameContext,
        scope: Scope,
        catch_up: Callable[[], Awaitable[None]],
        on_change: Callable[[], None],
    ) -> None:
        """`catch_up` returns once every game that has started is known to the daemon."""
        self._context = context
        self._scope = scope
        self._catch_up = catch_up
        self._on_change = on_change
        self._queue: dict[str, _Queued] = {}
        self._reservations: dict[str, asyncio.Task[None]] = {}
        self._declines: dict[str, asyncio.Task[None]] = {}
        self._is_open = True

    @property
    def reserved(self) -> int:
        return len(self._reservations)

    @property
    def queue(self) -> tuple[Challenge, ...]:
        return tuple(entry.challenge for entry in self._queue.values())

    def receive(self, event: ChallengeCreated) -> None:
        challenge = event.challenge
        is_ours = challenge.challenger.id == self._context.account.id
        known = (self._queue, self._reservations, self._declines)
        if is_ours or any(challenge.id in ids for ids in known):
            return
        if reason := self._objection(event):
            self._decline(challenge, reason)
        else:
            self._queue[challenge.id] = _Queued(challenge, self._context.clock.now())

    def drop(self, challenge_id: str) -> None:
        """The challenge is withdrawn, or has become a game."""
        self._queue.pop(challenge_id, None)
        if reservation := self._reservations.pop(challenge_id, None):
            reservation.cancel()

    def admit(self, free_slots: int) -> None:
        for entry in list(self._queue.values()):
            if self._context.clock.now() - entry.since > LONGEST_WAIT_S:
                self._decline(entry.challenge, "later")
        for challenge in self.queue[: max(0, free_slots)]:
            del self._queue[challenge.id]
            self._track(self._reservations, challenge, self._accept(challenge))

    def close(self) -> None:
        self._is_open = False
        for challenge in self.queue:
            self._decline(challenge, "later")

    async def finish_declining(self) -> None:
        while self._declines:
            await asyncio.wait(self._declines.values())

    def _objection(self, event: ChallengeCreated) -> DeclineReason | None:
        if reason := decline_reason(event.challenge, self._context.config.challenge):
            return reason
        if not event.bot_compatible:
            return "generic"
        return None if self._is_open and len(self._queue) < MAX_QUEUED else "later"

    async def _accept(self, challenge: Challenge) -> None:
        log.info("accepting", game=challenge.id, challenger=challenge.challenger.label)
        try:
            await self._context.client.accept(challenge.id)
        except RequestError as error:
            log.warning("accepting failed", game=challenge.id, error=str(error))
            if not isinstance(error, UnavailableError):
                if not (isinstance(error, RejectedError) and error.is_gone):
                    self._decline(challenge, "later")
                return
        await asyncio.sleep(START_TIMEOUT_S)
        await self._catch_up()
        log.warning("the accepted game never started", game=challenge.id)

    def _decline(self, challenge: Challenge, reason: DeclineReason) -> None:
        self._queue.pop(challenge.id, None)
        log.info(
            "declining", game=challenge.id, challenger=challenge.challenger.label, reason=reason
        )
        if len(self._declines) < MAX_PENDING_DECLINES:
            self._track(self._declines, challenge, self._send_decline(challenge, reason))

    async def _send_decline(self, challenge: Challenge, reason: DeclineReason) -> None:
        try:
            await self._context.client.decline(challenge.id, reason)
        except RequestError as error:
            log.warning("declining failed", game=challenge.id, error=str(error))

    def _track(
        self,
        tasks: dict[str, asyncio.Task[None]],
        challenge: Challenge,
        work: Coroutine[None, None, None],
    ) -> None:
        def untrack(task: asyncio.Task[None]) -> None:
            if tasks.get(challenge.id) is task:
                del tasks[challenge.id]
            self._on_change()

        tasks[challenge.id] = self._scope.spawn(work)
        tasks[challenge.id].add_done_callback(untrack)
