"""The games that the operator has asked for: a series against each opponent, one at a time."""

import asyncio
import random
import re
from collections.abc import Callable
from dataclasses import replace

from bot.client import RequestError
from bot.daemon.desk import Desk
from bot.daemon.outbox import INTERRUPTED, Outbox
from bot.errors import CommandError, SetupError
from bot.events import Account
from bot.invitations import GameTerms, Invitation
from bot.lichess import DAY_S, ID_PATTERN
from bot.policy.cool_downs import Outcome
from bot.snapshot import SeriesView
from bot.store.orders import OrderStore, Series

_OTHER_COLOR = {"white": "black", "black": "white"}
RETRY_S = 60.0


class Fixtures:
    def __init__(
        self, desk: Desk, outbox: Outbox, store: OrderStore, is_running: Callable[[str], bool]
    ) -> None:
        self._desk = desk
        self._outbox = outbox
        self._store = store
        self._is_running = is_running
        self._series = {series.invitation.opponent: series for series in store.series()}
        self._sending: dict[str, asyncio.Task[Outcome]] = {}  # by opponent

    def views(self) -> tuple[SeriesView, ...]:
        return tuple(SeriesView(s.invitation, s.started, s.games) for s in self._series.values())

    async def add(self, name: str, terms: GameTerms, games: int) -> Outcome | None:
        """How the first challenge ended, or None if it waits for a slot, a cap or an answer."""
        user = await self._find(name)
        if user.id in self._series:
            raise SetupError(f"a series against {user.username} is under way; end it with --stop")
        if games > 1 and terms.color == "random":
            terms = replace(terms, color=random.choice(list(_OTHER_COLOR)))
        series = self._series[user.id] = Series(Invitation(user.id, user.is_bot, terms), games)
        was_sending = user.id in self._sending  # for a series that has just been stopped
        self._save(series)
        self.start_what_is_due()
        if was_sending or user.id not in self._sending or series.invitation.awaits_by_post:
            return None
        outcome = await asyncio.shield(self._sending[user.id])
        return None if _is_tried_again(series, outcome) else outcome

    def stop(self, name: str) -> bool:
        """Whether there was a series. Its running game is played out."""
        self._outbox.withdraw(name.lower())
        return self._end(name.lower())

    def start_what_is_due(self) -> None:
        if not self._desk.may_start_games:
            return
        for opponent, series in list(self._series.items()):
            if opponent in self._sending:
                continue
            if series.challenge_id:
                self._settle_the_last_runs_challenge(series, series.challenge_id)
            # A cap lasts a day at most, unless the wall clock was ahead when it was met.
            series.not_before = min(series.not_before, self._desk.context.clock.wall() + DAY_S)
            if opponent in self._series and self._is_due(series):
                self._send(series)

    async def _find(self, name: str) -> Account:
        context = self._desk.context
        if name.lower() == context.account.id:
            raise SetupError("the bot cannot challenge itself")
        try:
            is_name = re.fullmatch(ID_PATTERN, name)
            user = await context.client.challenges.find_user(name) if is_name else None
        except RequestError as error:
            raise CommandError(f"{name} could not be looked up: {error}") from None
        if user is None:
            raise SetupError(f"there is no user called {name!r}")
        return user

    def _is_due(self, series: Series) -> bool:
        """The operator may use the slots that are kept for people."""
        desk, invitation = self._desk, series.invitation
        if series.challenge_id or (series.game_id and self._is_running(series.game_id)):
            return False
        seating, due_at = desk.seating(), desk.ledger.affordable_at(invitation)
        return (
            not self._outbox.awaits(invitation.opponent)
            and max(due_at, series.not_before) <= desk.context.clock.wall()
            and seating.has_room(False, desk.context.config.challenge)
            and self._outbox.has_requests_for(invitation)
            and (seating.can_afford_bot or not invitation.is_bot)
        )

    def _settle_the_last_runs_challenge(self, series: Series, challenge_id: str) -> None:
        if self._desk.has_started(challenge_id):
            self._count_game(series, challenge_id)
        elif not self._outbox.is_open(challenge_id):
            series.challenge_id = None

    def _send(self, series: Series) -> None:
        def note_challenge(challenge_id: str) -> None:
            series.challenge_id = challenge_id
            self._save(series)

        sending = self._outbox.send(series.invitation, note_challenge)
        following = self._desk.scope.spawn(self._follow(series, sending))
        self._sending[series.invitation.opponent] = following

    async def _follow(self, series: Series, sending: asyncio.Task[Outcome]) -> Outcome:
        outcome, opponent = await sending, series.invitation.opponent
        del self._sending[opponent]
        series.challenge_id = None
        if outcome.kind == "accepted":
            self._count_game(series, outcome.detail)
        elif _is_tried_again(series, outcome):
            pause_s = outcome.capped_for_s or (RETRY_S if outcome.kind == "failed" else 0)
            series.not_before = self._desk.context.clock.wall() + pause_s
            self._save(series)
        elif self._series.get(opponent) is series:
            self._end(opponent)
        self._desk.on_change()
        return outcome

    def _count_game(self, series: Series, game_id: str) -> None:
        invitation = series.invitation
        color = _OTHER_COLOR.get(invitation.terms.color, "random")
        series.invitation = replace(invitation, terms=replace(invitation.terms, color=color))
        series.started, series.game_id, series.challenge_id = series.started + 1, game_id, None
        self._save(series)

    def _save(self, series: Series) -> None:
        opponent = series.invitation.opponent
        if self._series.get(opponent) is not series:
            return
        if series.started < series.games:
            self._store.save_series(series)
        else:
            self._end(opponent)

    def _end(self, opponent: str) -> bool:
        self._store.forget_series(opponent)
        return self._series.pop(opponent, None) is not None


def _is_tried_again(series: Series, outcome: Outcome) -> bool:
    """A single game is wanted now, so its order fails instead."""
    has_failed_midway = outcome.kind == "failed" and series.started > 0
    is_passing = outcome == INTERRUPTED or outcome.capped_for_s > 0 or has_failed_midway
    return series.games > 1 and is_passing
