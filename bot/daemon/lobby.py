"""The owner of others' challenges: those that wait for a slot, and those that have reserved one."""

import asyncio
from collections import deque
from collections.abc import Coroutine
from dataclasses import dataclass

import structlog

from bot.client import RateLimitError, RejectedError, RequestError, UnavailableError
from bot.daemon.desk import Desk
from bot.events import Challenge, ChallengeCreated
from bot.policy.challenges import Objection, Standing, objection_to
from bot.policy.queue import in_order
from bot.policy.seating import Seat, pace_of
from bot.snapshot import Decline

log = structlog.get_logger()

MAX_QUEUED = 50
LONGEST_WAIT_S = 600.0
# Declines go one at a time. Past this many in line, a challenge is left to lapse.
MAX_PENDING_DECLINES = 200
SHOWN_DECLINES = 20
# Far more than Lichess allows in a day.
REMEMBERED_ACCEPTANCES = 500
START_TIMEOUT_S = 20.0
# No event says that a challenger has left, so an older challenge is checked before it gets a slot.
# The check opens the event stream, which may be done every 40 s.
TRUSTED_FOR_S = 45.0
# Lichess's queue for a stream holds 32 events, so a replay of this many may have dropped some.
FULL_REPLAY = 30


@dataclass
class _Queued:
    challenge: Challenge
    since: float
    heard_at: float


@dataclass(frozen=True)
class _Errand:
    challenge: Challenge
    task: asyncio.Task[None]


class Lobby:
    """A reservation is a task. It ends once, however that comes about, so it cannot leak."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._context = desk.context
        self._queue: dict[str, _Queued] = {}
        self._reservations: dict[str, _Errand] = {}
        self._declining: dict[str, _Errand] = {}
        self._presence_check: asyncio.Task[None] | None = None
        self._bots_accepted: deque[tuple[str, float]] = deque(maxlen=REMEMBERED_ACCEPTANCES)
        self.declines: deque[Decline] = deque(maxlen=SHOWN_DECLINES)

    @property
    def queue(self) -> list[Challenge]:
        by_arrival = (entry.challenge for entry in self._queue.values())
        return in_order(by_arrival, self._context.config.challenge)

    def seats(self) -> list[Seat]:
        accepted = (errand.challenge for errand in self._reservations.values())
        seats = [Seat(c.challenger.id, c.challenger.is_bot, pace=_pace(c)) for c in accepted]
        return [*seats, Seat("", is_bot=False)] if self._presence_check else seats

    def receive(self, event: ChallengeCreated) -> None:
        challenge, now = event.challenge, self._context.clock.now()
        if queued := self._queue.get(challenge.id):
            queued.heard_at = now
        if any(challenge.id in ids for ids in (self._queue, self._reservations, self._declining)):
            return
        if objection := self._objection(challenge) or self._no_place(event):
            self._decline(challenge, objection)
        else:
            self._queue[challenge.id] = _Queued(challenge, now, now)

    def drop(self, challenge_id: str) -> None:
        """The challenge is withdrawn, or has become a game."""
        self._queue.pop(challenge_id, None)
        if reservation := self._reservations.pop(challenge_id, None):
            reservation.task.cancel()

    def admit(self) -> None:
        """Each is judged again, since the settings, the lists and the budget may have changed."""
        settings = self._context.config.challenge
        for entry in list(self._queue.values()):
            if self._context.clock.now() - entry.since > LONGEST_WAIT_S:
                self._decline(entry.challenge, Objection("later", "no slot came free in time"))
        for challenge in self.queue:
            seating = self._desk.seating()
            if not seating.has_room(False, settings):
                return
            if not seating.has_room(challenge.challenger.is_bot, settings):
                continue
            if objection := self._objection(challenge):
                self._decline(challenge, objection)
            elif not seating.has_requests_for(_pace(challenge)):
                continue
            elif self._may_be_offline(self._queue[challenge.id]):
                if not self._presence_check:
                    self._presence_check = self._desk.scope.spawn(self._decline_the_offline())
                return
            else:
                self._reserve(challenge)

    def turn_all_away(self) -> None:
        if self._presence_check:
            self._presence_check.cancel()
            self._presence_check = None
        for challenge in self.queue:
            self._decline(challenge, self._closed)

    async def finish_declining(self) -> None:
        while self._declining:
            await asyncio.wait([errand.task for errand in self._declining.values()])

    @property
    def _closed(self) -> Objection:
        return Objection("later", f"the bot is {self._desk.mode}")

    def _may_be_offline(self, entry: _Queued) -> bool:
        has_clock = entry.challenge.time_control.limit_s is not None
        return has_clock and self._context.clock.now() - entry.heard_at > TRUSTED_FOR_S

    async def _decline_the_offline(self) -> None:
        """With only the scope bot:play, the event stream's replay is the one way to tell."""
        asked_at = self._context.clock.now()
        await self._desk.replay_events()
        is_whole = sum(entry.heard_at >= asked_at for entry in self._queue.values()) < FULL_REPLAY
        for entry in list(filter(self._may_be_offline, self._queue.values())):
            if is_whole:
                self._decline(entry.challenge, Objection("later", "the challenge has gone offline"))
            else:
                entry.heard_at = asked_at
        self._presence_check = None
        self._desk.on_change()

    def _objection(self, challenge: Challenge) -> Objection | None:
        settings, seating = self._context.config.challenge, self._desk.seating()
        user = challenge.challenger.id
        others = (entry.challenge for entry in self._queue.values())
        waiting = sum(other.challenger.id == user and other.id != challenge.id for other in others)
        since = self._context.clock.now() - (settings.recent_bot_challenge_age or 0)
        standing = Standing(
            is_blocked_online=self._desk.block_lists.blocks(user, settings.online_block_list),
            engagements=seating.games_with(user) + waiting if user else 0,
            recently_accepted=sum(bot == user and at > since for bot, at in self._bots_accepted),
            can_afford_bot=seating.can_afford_bot,
        )
        return objection_to(challenge, standing, settings)

    def _no_place(self, event: ChallengeCreated) -> Objection | None:
        if not event.bot_compatible:
            return Objection("generic", "the Bot API cannot play it")
        if self._desk.mode != "playing":
            return self._closed
        return Objection("later", "the queue is full") if len(self._queue) >= MAX_QUEUED else None

    def _reserve(self, challenge: Challenge) -> None:
        del self._queue[challenge.id]
        if challenge.challenger.is_bot:
            self._bots_accepted.append((challenge.challenger.id, self._context.clock.now()))
        if challenge.rematch_of and not challenge.rated:
            self._context.notebook.note_rematch(challenge.rematch_of, challenge.id)
        self._track(self._reservations, challenge, self._accept(challenge))

    async def _accept(self, challenge: Challenge) -> None:
        log.info("accepting", game=challenge.id, challenger=challenge.challenger.label)
        try:
            await self._context.client.challenges.accept(
                challenge.id, lambda: self._desk.mode == "playing"
            )
        except RequestError as error:
            log.warning("accepting failed", game=challenge.id, error=str(error))
            if isinstance(error, RateLimitError) and error.capped_for_s is not None:
                self._desk.ledger.hold("bot_games", error.capped_for_s)
            if not isinstance(error, UnavailableError):
                if not (isinstance(error, RejectedError) and error.is_gone):
                    self._decline(challenge, Objection("later", f"accepting failed: {error}"))
                return
        await asyncio.sleep(START_TIMEOUT_S)
        await self._desk.catch_up()
        log.warning("the accepted game never started", game=challenge.id)

    def _decline(self, challenge: Challenge, objection: Objection) -> None:
        self._queue.pop(challenge.id, None)
        self.declines.append(Decline(self._context.clock.wall(), challenge, *objection))
        challenger = challenge.challenger.label
        log.info("declining", game=challenge.id, challenger=challenger, **objection._asdict())
        if len(self._declining) < MAX_PENDING_DECLINES:
            self._track(self._declining, challenge, self._send_decline(challenge, objection.reason))

    async def _send_decline(self, challenge: Challenge, reason: str) -> None:
        try:
            await self._context.client.challenges.decline(challenge.id, reason)
        except RequestError as error:
            log.warning("declining failed", game=challenge.id, error=str(error))

    def _track(
        self, errands: dict[str, _Errand], challenge: Challenge, work: Coroutine[None, None, None]
    ) -> None:
        def untrack(_: object) -> None:
            if errands.get(challenge.id) is errand:
                del errands[challenge.id]
            self._desk.on_change()

        errand = errands[challenge.id] = _Errand(challenge, self._desk.scope.spawn(work))
        errand.task.add_done_callback(untrack)


def _pace(challenge: Challenge) -> float:
    clock = challenge.time_control
    return pace_of(clock.limit_s, clock.increment_s, challenge.challenger.is_bot)
