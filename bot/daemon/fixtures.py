"""The games that the operator has asked for: a series against each opponent, one at a time."""

import asyncio
import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from bot.client import RequestError
from bot.daemon.desk import Desk
from bot.daemon.outbox import Outbox
from bot.errors import CommandError, SetupError
from bot.events import Account
from bot.invitations import GameTerms, Invitation
from bot.lichess import ID_PATTERN
from bot.policy.cool_downs import Outcome
from bot.snapshot import SeriesView

_OTHER_COLOR = {"white": "black", "black": "white"}


@dataclass
class _Series:
    invitation: Invitation  # for its next game
    games: int
    started: int = 0
    game_id: str | None = None
    sending: asyncio.Task[Outcome] | None = None


class Fixtures:
    def __init__(self, desk: Desk, outbox: Outbox, is_running: Callable[[str], bool]) -> None:
        self._desk = desk
        self._outbox = outbox
        self._is_running = is_running
        self._series: dict[str, _Series] = {}

    def views(self) -> tuple[SeriesView, ...]:
        return tuple(SeriesView(s.invitation, s.started, s.games) for s in self._series.values())

    async def add(self, name: str, terms: GameTerms, games: int) -> Outcome | None:
        """How the first challenge ended, or None if it waits for a slot, a cap or an answer."""
        user = await self._find(name)
        if user.id in self._series:
            raise SetupError(f"a series against {user.username} is under way; end it with --stop")
        if games > 1 and terms.color == "random":
            terms = replace(terms, color=random.choice(list(_OTHER_COLOR)))
        series = self._series[user.id] = _Series(Invitation(user.id, user.is_bot, terms), games)
        self.start_what_is_due()
        if series.sending is None or series.invitation.awaits_by_post:
            return None
        return await asyncio.shield(series.sending)

    def stop(self, name: str) -> bool:
        """Whether there was a series. Its running game is played out."""
        self._outbox.withdraw(name.lower())
        return self._series.pop(name.lower(), None) is not None

    def start_what_is_due(self) -> None:
        for series in self._series.values():
            if self._is_due(series):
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

    def _is_due(self, series: _Series) -> bool:
        """The operator may use the slots that are kept for people."""
        desk, invitation = self._desk, series.invitation
        if series.sending or (series.game_id and self._is_running(series.game_id)):
            return False
        seating = desk.seating()
        return (
            desk.may_start_games
            and not self._outbox.awaits(invitation.opponent)
            and desk.ledger.affordable_at(invitation) <= desk.context.clock.wall()
            and seating.has_room(False, desk.context.config.challenge)
            and (seating.can_afford_bot or not invitation.is_bot)
        )

    def _send(self, series: _Series) -> None:
        series.sending = self._desk.scope.spawn(
            self._follow(series, self._outbox.send(series.invitation))
        )

    async def _follow(self, series: _Series, sending: asyncio.Task[Outcome]) -> Outcome:
        outcome, invitation = await sending, series.invitation
        series.sending = None
        if outcome.kind == "accepted":
            series.started, series.game_id = series.started + 1, outcome.detail
            color = _OTHER_COLOR.get(invitation.terms.color, "random")
            series.invitation = replace(invitation, terms=replace(invitation.terms, color=color))
        is_paused = outcome.kind == "withdrawn" and self._desk.mode == "paused"
        goes_on = is_paused or (outcome.kind == "accepted" and series.started < series.games)
        if not goes_on and self._series.get(invitation.opponent) is series:
            del self._series[invitation.opponent]
        self._desk.on_change()
        return outcome
