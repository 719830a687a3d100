"""Queues the challenges that others send, and accepts or declines each."""

import asyncio
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import dataclass

import structlog

from bot.client import RateLimitError, RejectedError, RequestError, UnavailableError
from bot.client.challenges import ChallengeClient
from bot.common.clock import Clock
from bot.common.tasks import Scope
from bot.config import LiveConfig
from bot.daemon.challenges.admission import Admission
from bot.daemon.challenges.block_lists import BlockLists
from bot.daemon.challenges.quotas import Quotas
from bot.daemon.event_stream import EventStream
from bot.daemon.reconciler import Reconciler
from bot.game.notes import GameNotes
from bot.lichess.events import Challenge, ChallengeCreated
from bot.model.snapshot import DeclinedChallenge
from bot.policy.challenges import ChallengerStatus, Decline, DeclineReason, decline_for, in_order
from bot.policy.pairings import pairing_of
from bot.policy.slots import Slot, move_rate

log = structlog.get_logger()

MAX_QUEUED = 50
LONGEST_WAIT_S = 600.0
# Declines are sent one at a time. With this many waiting, a challenge is left to expire.
MAX_PENDING_DECLINES = 200
SHOWN_DECLINES = 20
# This is far more than Lichess allows in a day.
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
class _Handling:
    challenge: Challenge
    task: asyncio.Task[None]


@dataclass(eq=False)
class IncomingChallenges:
    """An accepted challenge holds its slot for as long as its task runs, so no slot can leak."""

    admission: Admission
    quotas: Quotas
    block_lists: BlockLists
    events: EventStream
    reconciler: Reconciler
    notes: GameNotes
    config: LiveConfig
    api: ChallengeClient
    clock: Clock
    scope: Scope
    on_change: Callable[[], None]

    def __post_init__(self) -> None:
        self._queue: dict[str, _Queued] = {}
        self._reservations: dict[str, _Handling] = {}
        self._declining: dict[str, _Handling] = {}
        self._presence_check: asyncio.Task[None] | None = None
        self._bots_accepted: deque[tuple[str, float]] = deque(maxlen=REMEMBERED_ACCEPTANCES)
        self.declines: deque[DeclinedChallenge] = deque(maxlen=SHOWN_DECLINES)

    @property
    def queue(self) -> list[Challenge]:
        by_arrival = (entry.challenge for entry in self._queue.values())
        return in_order(by_arrival, self.config.current.challenge)

    def slots(self) -> list[Slot]:
        accepted = (handling.challenge for handling in self._reservations.values())
        slots = [
            Slot(c.challenger.id, c.challenger.is_bot, move_rate=_move_rate(c)) for c in accepted
        ]
        return [*slots, Slot("", is_bot=False)] if self._presence_check else slots

    def receive(self, event: ChallengeCreated) -> None:
        challenge, now = event.challenge, self.clock.now()
        if queued := self._queue.get(challenge.id):
            queued.heard_at = now
        if any(challenge.id in ids for ids in (self._queue, self._reservations, self._declining)):
            return
        if decline := self._reason_to_decline(challenge) or self._cannot_queue(event):
            self._decline(challenge, decline)
        else:
            self._queue[challenge.id] = _Queued(challenge, now, now)

    def drop(self, challenge_id: str) -> None:
        """Forget a challenge that has been withdrawn, or has become a game."""
        self._queue.pop(challenge_id, None)
        if reservation := self._reservations.pop(challenge_id, None):
            reservation.task.cancel()

    def admit(self) -> None:
        """Accept what fits. Each is judged again, since settings and quotas may have changed."""
        settings = self.config.current.challenge
        for entry in list(self._queue.values()):
            if self.clock.now() - entry.since > LONGEST_WAIT_S:
                self._decline(entry.challenge, Decline("later", "no slot came free in time"))
        for challenge in self.queue:
            slots = self.admission.slots()
            if not slots.has_room(False, settings):
                return
            if not slots.has_room(challenge.challenger.is_bot, settings):
                continue
            if decline := self._reason_to_decline(challenge):
                self._decline(challenge, decline)
            elif not slots.has_requests_for(_move_rate(challenge)):
                continue
            elif self._may_be_offline(self._queue[challenge.id]):
                if not self._presence_check:
                    self._presence_check = self.scope.spawn(self._decline_the_offline())
                return
            else:
                self._reserve(challenge)

    def judge_again(self) -> None:
        """Decline at once what would no longer be accepted when its turn comes."""
        for challenge in self.queue:
            if (decline := self._reason_to_decline(challenge)) and decline.reason != "later":
                self._decline(challenge, decline)

    def decline_all(self) -> None:
        if self._presence_check:
            self._presence_check.cancel()
            self._presence_check = None
        for challenge in self.queue:
            self._decline(challenge, self._not_playing)

    async def finish_declining(self) -> None:
        while self._declining:
            await asyncio.wait([handling.task for handling in self._declining.values()])

    @property
    def _not_playing(self) -> Decline:
        return Decline("later", f"the bot is {self.admission.mode}")

    def _may_be_offline(self, entry: _Queued) -> bool:
        has_clock = entry.challenge.time_control.limit_s is not None
        return has_clock and self.clock.now() - entry.heard_at > TRUSTED_FOR_S

    async def _decline_the_offline(self) -> None:
        """With only the scope bot:play, only the event stream's replay shows who is online."""
        asked_at = self.clock.now()
        await self.events.replay()
        is_whole = sum(entry.heard_at >= asked_at for entry in self._queue.values()) < FULL_REPLAY
        for entry in list(filter(self._may_be_offline, self._queue.values())):
            if is_whole:
                self._decline(entry.challenge, Decline("later", "the challenge has gone offline"))
            else:
                entry.heard_at = asked_at
        self._presence_check = None
        self.on_change()

    def _reason_to_decline(self, challenge: Challenge) -> Decline | None:
        game, user, slots = pairing_of(challenge), challenge.challenger.id, self.admission.slots()
        game_settings = self.config.for_game(game)
        settings = game_settings.config.challenge
        others = (entry.challenge for entry in self._queue.values())
        waiting = sum(other.challenger.id == user and other.id != challenge.id for other in others)
        since = self.clock.now() - (settings.recent_bot_challenge_age or 0)
        status = ChallengerStatus(
            is_blocked=user in self.block_lists.by_operator,
            is_blocked_online=self.block_lists.blocks(user, settings.online_block_list),
            games_and_challenges=slots.games_with(user) + waiting if user else 0,
            recently_accepted=sum(bot == user and at > since for bot, at in self._bots_accepted),
            can_afford_bot=slots.can_afford_bot,
        )
        return decline_for(challenge, game, status, game_settings)

    def _cannot_queue(self, event: ChallengeCreated) -> Decline | None:
        if not event.bot_compatible:
            return Decline("generic", "the Bot API cannot play it")
        if self.admission.mode != "playing":
            return self._not_playing
        return Decline("later", "the queue is full") if len(self._queue) >= MAX_QUEUED else None

    def _reserve(self, challenge: Challenge) -> None:
        del self._queue[challenge.id]
        if challenge.challenger.is_bot:
            self._bots_accepted.append((challenge.challenger.id, self.clock.now()))
        if challenge.rematch_of and not challenge.rated:
            self.notes.note_rematch(challenge.rematch_of, challenge.id)
        self._track(self._reservations, challenge, self._accept(challenge))

    async def _accept(self, challenge: Challenge) -> None:
        rules = self.config.for_game(pairing_of(challenge)).rule_labels
        named = {"rules": rules} if rules else {}
        log.info("accepting", game=challenge.id, challenger=challenge.challenger.label, **named)
        try:
            await self.api.accept(challenge.id, lambda: self.admission.mode == "playing")
        except RequestError as error:
            log.warning("accepting failed", game=challenge.id, error=str(error))
            if isinstance(error, RateLimitError) and error.capped_for_s is not None:
                self.quotas.hold("bot_games", error.capped_for_s)
            if not isinstance(error, UnavailableError):
                if not (isinstance(error, RejectedError) and error.is_gone):
                    self._decline(challenge, Decline("later", f"accepting failed: {error}"))
                return
        await asyncio.sleep(START_TIMEOUT_S)
        await self.reconciler.catch_up()
        log.warning("the accepted game never started", game=challenge.id)

    def _decline(self, challenge: Challenge, decline: Decline) -> None:
        self._queue.pop(challenge.id, None)
        self.declines.append(DeclinedChallenge(self.clock.wall(), challenge, *decline))
        why = {key: value for key, value in decline._asdict().items() if value}
        log.info("declining", game=challenge.id, challenger=challenge.challenger.label, **why)
        if len(self._declining) < MAX_PENDING_DECLINES:
            self._track(self._declining, challenge, self._send_decline(challenge, decline.reason))

    async def _send_decline(self, challenge: Challenge, reason: DeclineReason) -> None:
        try:
            await self.api.decline(challenge.id, reason)
        except RequestError as error:
            log.warning("declining failed", game=challenge.id, error=str(error))

    def _track(
        self, tracked: dict[str, _Handling], challenge: Challenge, work: Coroutine[None, None, None]
    ) -> None:
        def untrack(_: object) -> None:
            if tracked.get(challenge.id) is handling:
                del tracked[challenge.id]
            self.on_change()

        handling = tracked[challenge.id] = _Handling(challenge, self.scope.spawn(work))
        handling.task.add_done_callback(untrack)


def _move_rate(challenge: Challenge) -> float:
    clock = challenge.time_control
    return move_rate(clock.limit_s, clock.increment_s, challenge.challenger.is_bot)
