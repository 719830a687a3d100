"""Follows each of our own challenges, from sending it until it is answered or withdrawn."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass

import structlog

from bot.client import RateLimitError, RejectedError, RequestError, UnavailableError
from bot.client.challenges import ChallengeClient
from bot.common.tasks import Scope
from bot.daemon.active_games import ActiveGames
from bot.daemon.challenges.admission import Admission
from bot.daemon.challenges.quotas import Quotas
from bot.daemon.reconciler import Reconciler
from bot.lichess.events import Challenge, ChallengeClosed, ChallengeDeclined
from bot.model.challenges import OutgoingChallenge
from bot.policy.cool_downs import Outcome
from bot.policy.slots import Slot, move_rate
from bot.store.matchmaking import MatchmakingStore

log = structlog.get_logger()

LONGEST_WITHDRAWAL_S = 15.0
# A 429 that names no daily limit means that our count of challenges is too low.
THROTTLED_FOR_S = 600.0
INTERRUPTED = Outcome("withdrawn", "the bot takes no new games")


@dataclass
class _Pending:
    challenge: OutgoingChallenge
    outcome: asyncio.Future[Outcome]
    on_created: Callable[[str], None]
    id: str | None = None  # from the server's answer or its echo, whichever comes first

    def settle(self, outcome: Outcome) -> None:
        if not self.outcome.done():
            self.outcome.set_result(outcome)


@dataclass(eq=False)
class OutgoingChallenges:
    """There is at most one for each opponent, since on Lichess a second cancels the first."""

    admission: Admission
    quotas: Quotas
    games: ActiveGames
    reconciler: Reconciler
    store: MatchmakingStore
    api: ChallengeClient
    scope: Scope
    on_change: Callable[[], None]

    def __post_init__(self) -> None:
        self._pending: dict[str, _Pending] = {}
        # Lichess keeps a challenge acceptable for hours, so one that we left open must be closed.
        self._leftovers = set(self.store.open_challenges())
        self._open = set(self._leftovers)

    @property
    def unanswered(self) -> tuple[OutgoingChallenge, ...]:
        return tuple(p.challenge for p in self._pending.values() if not self._has_started(p))

    def slots(self) -> list[Slot]:
        return [_slot_for(challenge) for challenge in self.unanswered]

    def has_requests_for(self, challenge: OutgoingChallenge) -> bool:
        return self.admission.slots().has_requests_for(_slot_for(challenge).move_rate)

    def awaits(self, opponent: str) -> bool:
        return opponent in self._pending

    def is_open(self, challenge_id: str) -> bool:
        """Return whether the challenge might still be accepted."""
        return challenge_id in self._open

    def send(
        self, challenge: OutgoingChallenge, on_created: Callable[[str], None] = lambda _: None
    ) -> asyncio.Task[Outcome]:
        """Its slot is taken before this returns. `on_created` is given the challenge's id."""
        pending = _Pending(challenge, asyncio.get_running_loop().create_future(), on_created)
        self._pending[challenge.opponent] = pending
        self.quotas.count_challenge(challenge)
        return self.scope.spawn(self._follow(pending))

    def withdraw(self, opponent: str | None = None) -> None:
        """Withdraw the challenge to `opponent`, or all of them because the bot is pausing."""
        for pending in self._pending.values():
            if opponent in (None, pending.challenge.opponent):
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

    def cancel_leftovers(self) -> None:
        """Call this just after listing the games, since cancelling would abort an accepted one."""
        while self._leftovers:
            self.scope.spawn(self._cancel(self._leftovers.pop()))

    def _settle(self, challenge_id: str, outcome: Outcome) -> None:
        for pending in self._pending.values():
            if pending.id == challenge_id:
                pending.settle(outcome)

    def _identify(self, pending: _Pending, challenge_id: str) -> None:
        pending.id = challenge_id
        self._open.add(challenge_id)
        self.store.open_challenge(challenge_id)
        pending.on_created(challenge_id)

    def _close(self, challenge_id: str) -> None:
        self._open.discard(challenge_id)
        self.store.close_challenge(challenge_id)
        self.on_change()

    def _has_started(self, pending: _Pending) -> bool:
        return pending.id is not None and self.games.knows(pending.id)

    async def _follow(self, pending: _Pending) -> Outcome:
        challenge = pending.challenge
        log.info("challenging", opponent=challenge.opponent, terms=str(challenge.terms))
        try:
            with ExitStack() as lifetime:
                outcome = await self._create(pending, lifetime) or await self._await_answer(pending)
        finally:
            del self._pending[challenge.opponent]
            self.on_change()
        log.info("our challenge is over", opponent=challenge.opponent, outcome=str(outcome))
        return outcome

    async def _create(self, pending: _Pending, lifetime: ExitStack) -> Outcome | None:
        """Return the outcome if the challenge failed, and None if it exists or may exist."""
        try:
            self._identify(pending, (await self.api.create(pending.challenge, lifetime)).id)
        except RateLimitError as error:
            if error.capped_for_s is None:
                self.quotas.hold("challenges", THROTTLED_FOR_S)
            else:
                self.quotas.hold("bot_games", error.capped_for_s)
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
            await asyncio.wait([pending.outcome], timeout=pending.challenge.timeout_s)
        if pending.id is None:
            return Outcome("failed", "the server did not answer")
        pending.settle(Outcome("unanswered"))
        if pending.outcome.result().kind == "declined" or self._has_started(pending):
            self._close(pending.id)
        else:
            await self._withdraw_on_server(pending.id)
        was_accepted = self._has_started(pending)
        return Outcome("accepted", pending.id) if was_accepted else pending.outcome.result()

    async def _withdraw_on_server(self, challenge_id: str) -> None:
        try:
            async with asyncio.timeout(LONGEST_WITHDRAWAL_S):
                await self.reconciler.catch_up()
                await self._cancel(challenge_id)
        except TimeoutError:
            self._leftovers.add(challenge_id)

    async def _cancel(self, challenge_id: str) -> None:
        try:
            if not self.games.knows(challenge_id):
                with suppress(RejectedError):  # It is gone already.
                    await self.api.cancel(challenge_id)
        except RequestError:
            self._leftovers.add(challenge_id)
        else:
            self._close(challenge_id)


def _slot_for(challenge: OutgoingChallenge) -> Slot:
    terms = challenge.terms
    rate = move_rate(terms.initial_s, terms.increment_s, challenge.is_bot)
    return Slot(challenge.opponent, challenge.is_bot, terms.days is None, move_rate=rate)
