"""The games that the operator has asked for: a series against each opponent, one at a time."""

import asyncio
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from bot.client import RequestError
from bot.common.clock import Clock
from bot.common.errors import CommandError, SetupError
from bot.common.tasks import Scope
from bot.config import LiveConfig
from bot.daemon.active_games import ActiveGames
from bot.daemon.challenges.admission import Admission
from bot.daemon.challenges.outgoing import INTERRUPTED, OutgoingChallenges
from bot.daemon.challenges.quotas import Quotas
from bot.lichess.events import Account
from bot.lichess.limits import DAY_S, ID_PATTERN
from bot.model.challenges import GameTerms, OutgoingChallenge
from bot.model.snapshot import SeriesView
from bot.policy.cool_downs import Outcome
from bot.policy.pairings import can_offer
from bot.store.schedule import ScheduleStore, Series

_OTHER_COLOR = {"white": "black", "black": "white"}
RETRY_S = 60.0


@dataclass(eq=False)
class SeriesRunner:
    account: Account
    admission: Admission
    quotas: Quotas
    outgoing: OutgoingChallenges
    games: ActiveGames
    store: ScheduleStore
    config: LiveConfig
    clock: Clock
    scope: Scope
    on_change: Callable[[], None]

    def __post_init__(self) -> None:
        self._series = {series.challenge.opponent: series for series in self.store.series()}
        self._sending: dict[str, asyncio.Task[Outcome]] = {}  # by opponent

    def views(self) -> tuple[SeriesView, ...]:
        return tuple(SeriesView(s.challenge, s.started, s.games) for s in self._series.values())

    async def add(self, name: str, terms: GameTerms, games: int) -> Outcome | None:
        """Return the first challenge's outcome, or None if it waits for a slot or an answer."""
        user = await self._find(name)
        if user.id in self._series:
            raise SetupError(f"a series against {user.username} is under way; end it with --stop")
        if not can_offer(self.config, terms, user):
            raise SetupError(f"the engine for that game does not play {terms.variant}")
        if games > 1 and terms.color == "random":
            terms = replace(terms, color=random.choice(list(_OTHER_COLOR)))
        series = self._series[user.id] = Series(
            OutgoingChallenge(user.id, user.is_bot, terms), games
        )
        was_sending = user.id in self._sending  # for a series that has just been stopped
        self._save(series)
        self.start_what_is_due()
        if (
            was_sending
            or user.id not in self._sending
            or series.challenge.is_correspondence_with_person
        ):
            return None
        outcome = await asyncio.shield(self._sending[user.id])
        return None if _is_tried_again(series, outcome) else outcome

    def stop(self, name: str) -> bool:
        """End the series, and return whether there was one. Its running game is played out."""
        self.outgoing.withdraw(name.lower())
        return self._end(name.lower())

    def start_what_is_due(self) -> None:
        if not self.admission.is_open:
            return
        for opponent, series in list(self._series.items()):
            if opponent in self._sending:
                continue
            if series.challenge_id:
                self._settle_the_last_runs_challenge(series, series.challenge_id)
            # A daily limit lasts a day at most. A later time was set while the wall clock was
            # ahead.
            series.not_before = min(series.not_before, self.clock.wall() + DAY_S)
            if opponent in self._series and self._is_due(series):
                self._send(series)

    async def _find(self, name: str) -> Account:
        if name.lower() == self.account.id:
            raise SetupError("the bot cannot challenge itself")
        try:
            is_name = re.fullmatch(ID_PATTERN, name)
            user = await self.outgoing.api.find_user(name) if is_name else None
        except RequestError as error:
            raise CommandError(f"{name} could not be looked up: {error}") from None
        if user is None:
            raise SetupError(f"there is no user called {name!r}")
        return user

    def _is_due(self, series: Series) -> bool:
        """The operator may use the slots that are kept for people."""
        challenge = series.challenge
        if series.challenge_id or (series.game_id and self.games.is_running(series.game_id)):
            return False
        slots, due_at = self.admission.slots(), self.quotas.affordable_at(challenge)
        return (
            not self.outgoing.awaits(challenge.opponent)
            and max(due_at, series.not_before) <= self.clock.wall()
            and slots.has_room(False, self.config.current.challenge)
            and self.outgoing.has_requests_for(challenge)
            and (slots.can_afford_bot or not challenge.is_bot)
        )

    def _settle_the_last_runs_challenge(self, series: Series, challenge_id: str) -> None:
        if self.games.knows(challenge_id):
            self._count_game(series, challenge_id)
        elif not self.outgoing.is_open(challenge_id):
            series.challenge_id = None

    def _send(self, series: Series) -> None:
        def note_challenge(challenge_id: str) -> None:
            series.challenge_id = challenge_id
            self._save(series)

        sending = self.outgoing.send(series.challenge, note_challenge)
        following = self.scope.spawn(self._follow(series, sending))
        self._sending[series.challenge.opponent] = following

    async def _follow(self, series: Series, sending: asyncio.Task[Outcome]) -> Outcome:
        outcome, opponent = await sending, series.challenge.opponent
        del self._sending[opponent]
        series.challenge_id = None
        if outcome.kind == "accepted":
            self._count_game(series, outcome.detail)
        elif _is_tried_again(series, outcome):
            pause_s = outcome.capped_for_s or (RETRY_S if outcome.kind == "failed" else 0)
            series.not_before = self.clock.wall() + pause_s
            self._save(series)
        elif self._series.get(opponent) is series:
            self._end(opponent)
        self.on_change()
        return outcome

    def _count_game(self, series: Series, game_id: str) -> None:
        challenge = series.challenge
        color = _OTHER_COLOR.get(challenge.terms.color, "random")
        series.challenge = replace(challenge, terms=replace(challenge.terms, color=color))
        series.started, series.game_id, series.challenge_id = series.started + 1, game_id, None
        self._save(series)

    def _save(self, series: Series) -> None:
        opponent = series.challenge.opponent
        if self._series.get(opponent) is not series:
            return
        if series.started < series.games:
            self.store.save_series(series)
        else:
            self._end(opponent)

    def _end(self, opponent: str) -> bool:
        self.store.forget_series(opponent)
        return self._series.pop(opponent, None) is not None


def _is_tried_again(series: Series, outcome: Outcome) -> bool:
    """Only a series tries again. A single game is wanted now, so its command fails instead."""
    has_failed_midway = outcome.kind == "failed" and series.started > 0
    is_passing = outcome == INTERRUPTED or outcome.capped_for_s > 0 or has_failed_midway
    return series.games > 1 and is_passing
