"""The owner of our own challenges, from sending one until it is answered or withdrawn."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import structlog

from bot.client import RateLimitError, RejectedError, RequestError, UnavailableError
from bot.daemon.desk import Desk
from bot.events import Challenge, ChallengeClosed, ChallengeDeclined
from bot.invitations import Invitation
from bot.policy.cool_downs import Outcome
from bot.policy.seating import Seat, pace_of
from bot.store.matches import MatchStore

log = structlog.get_logger()

LONGEST_WITHDRAWAL_S = 15.0
# A 429 that names no cap means that our count of challenges is short, by who knows how much.
THROTTLED_FOR_S = 600.0
INTERRUPTED = Outcome("withdrawn", "the bot takes no new games")


@dataclass
class _Pending:
    invitation: Invitation
    outcome: asyncio.Future[Outcome]
    on_created: Callable[[str], None]
    id: str | None = None  # from the server's answer or its echo, whichever comes first

    def settle(self, outcome: Outcome) -> None:
        if not self.outcome.done():
            self.outcome.set_result(outcome)


class Outbox:
    """One challenge for each opponent: on Lichess, a second would cancel the first."""

    def __init__(self, desk: Desk, store: MatchStore) -> None:
        self._desk = desk
        self._store = store
        self._challenges = desk.context.client.challenges
        self._pending: dict[str, _Pending] = {}
        # Lichess keeps a challenge acceptable for hours, so one that we left open must be closed.
        self._strays = set(store.open_challenges())
        self._open = set(self._strays)

    @property
    def invitations(self) -> tuple[Invitation, ...]:
        return tuple(p.invitation for p in self._pending.values() if not self._has_started(p))

    def seats(self) -> list[Seat]:
        return [_seat_for(invitation) for invitation in self.invitations]

    def has_requests_for(self, invitation: Invitation) -> bool:
        return self._desk.seating().has_requests_for(_seat_for(invitation).pace)

    def awaits(self, opponent: str) -> bool:
        return opponent in self._pending

    def is_open(self, challenge_id: str) -> bool:
        """Whether it might still be accepted."""
        return challenge_id in self._open

    def send(
        self, invitation: Invitation, on_created: Callable[[str], None] = lambda _: None
    ) -> asyncio.Task[Outcome]:
        """Its seat is taken before this returns. `on_created` is given the challenge's id."""
        pending = _Pending(invitation, asyncio.get_running_loop().create_future(), on_created)
        self._pending[invitation.opponent] = pending
        self._desk.ledger.count_challenge(invitation)
        return self._desk.scope.spawn(self._see_through(pending))

    def withdraw(self, opponent: str | None = None) -> None:
        """That opponent's, or all because the bot is pausing."""
        for pending in self._pending.values():
            if opponent in (None, pending.invitation.opponent):
                pending.settle(Outcome("withdrawn") if opponent else INTERRUPTED)

    def note_echo(self, challenge: Challenge) -> None:
        if (pending := self._pending.get(challenge.dest_user.id)) and pending.id is None:
            self._identify(pending, challenge.id)

    def note_closed(self, event: ChallengeClosed) -> None:
        outcome = Outcome("withdrawn")
        if isinstance(event, ChallengeDeclined):
            outcome = Outcome("declined", event.challenge.decline_reason_key.lower())
        self._settle(event.challenge.id, outcome)

    def note_start(self, game_id: str) -> None:
        self._settle(game_id, Outcome("accepted", game_id))

    def sweep(self) -> None:
        """Call when the running games have just been listed: cancelling would abort one."""
        while self._strays:
            self._desk.scope.spawn(self._cancel(self._strays.pop()))

    def _settle(self, challenge_id: str, outcome: Outcome) -> None:
        for pending in self._pending.values():
            if pending.id == challenge_id:
                pending.settle(outcome)

    def _identify(self, pending: _Pending, challenge_id: str) -> None:
        pending.id = challenge_id
        self._open.add(challenge_id)
        self._store.open_challenge(challenge_id)
        pending.on_created(challenge_id)

    def _close(self, challenge_id: str) -> None:
        self._open.discard(challenge_id)
        self._store.close_challenge(challenge_id)
        self._desk.on_change()

    def _has_started(self, pending: _Pending) -> bool:
        return pending.id is not None and self._desk.has_started(pending.id)

    async def _see_through(self, pending: _Pending) -> Outcome:
        invitation = pending.invitation
        log.info("challenging", opponent=invitation.opponent, terms=str(invitation.terms))
        try:
            with ExitStack() as lifetime:
                outcome = await self._create(pending, lifetime) or await self._await_answer(pending)
        finally:
            del self._pending[invitation.opponent]
            self._desk.on_change()
        log.info("our challenge is over", opponent=invitation.opponent, outcome=str(outcome))
        return outcome

    async def _create(self, pending: _Pending, lifetime: ExitStack) -> Outcome | None:
        """None if the challenge stands, or may."""
        try:
            self._identify(
                pending, (await self._challenges.create(pending.invitation, lifetime)).id
            )
        except RateLimitError as error:
            if error.capped_for_s is None:
                self._desk.ledger.hold("challenges", THROTTLED_FOR_S)
            else:
                self._desk.ledger.hold("bot_games", error.capped_for_s)
            return Outcome("failed", str(error), error.capped_for_s or THROTTLED_FOR_S)
        except RejectedError as error:
            if error.capped_for_s is None:
                return Outcome("refused", error.message)
            return Outcome("capped", error.message, error.capped_for_s)
        except UnavailableError as error:
            log.warning("the challenge may not have arrived", error=str(error))
        return None

    async def _await_answer(self, pending: _Pending) -> Outcome:
        if not self._has_started(pending):
            await asyncio.wait([pending.outcome], timeout=pending.invitation.patience_s)
        if pending.id is None:
            return Outcome("failed", "the server did not answer")
        pending.settle(Outcome("unanswered"))
        if pending.outcome.result().kind == "declined" or self._has_started(pending):
            self._close(pending.id)
        else:
            await self._take_back(pending.id)
        was_accepted = self._has_started(pending)
        return Outcome("accepted", pending.id) if was_accepted else pending.outcome.result()

    async def _take_back(self, challenge_id: str) -> None:
        try:
            async with asyncio.timeout(LONGEST_WITHDRAWAL_S):
                await self._desk.catch_up()
                await self._cancel(challenge_id)
        except TimeoutError:
            self._strays.add(challenge_id)

    async def _cancel(self, challenge_id: str) -> None:
        try:
            if not self._desk.has_started(challenge_id):
                with suppress(RejectedError):  # It is gone already.
                    await self._challenges.cancel(challenge_id)
        except RequestError:
            self._strays.add(challenge_id)
        else:
            self._close(challenge_id)


def _seat_for(invitation: Invitation) -> Seat:
    terms = invitation.terms
    pace = pace_of(terms.initial_s, terms.increment_s, invitation.is_bot)
    return Seat(invitation.opponent, invitation.is_bot, terms.days is None, pace=pace)
