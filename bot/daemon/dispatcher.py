"""Hands each event to its owner, fills free slots, and reconciles with the server."""

import asyncio
import math
from contextlib import suppress
from typing import NoReturn

import structlog

from bot.client import RequestError
from bot.daemon.inbox import Inbox
from bot.daemon.lobby import Lobby
from bot.daemon.roster import Roster
from bot.events import AccountEvent, ChallengeClosed, ChallengeCreated, GameFinish, GameStart
from bot.game import GameContext
from bot.snapshot import Snapshot
from bot.store import Store
from bot.tasks import Scope, wait_at_most

log = structlog.get_logger()

RECONCILE_PERIOD_S = 60.0
CATCH_UP_PERIOD_S = 10.0
LONGEST_NAP_S = 10.0
LAST_DECLINES_S = 3.0


class Dispatcher:
    def __init__(self, context: GameContext, store: Store) -> None:
        self._context = context
        self._remembered = store.ongoing_games()
        self._scope = Scope()
        self._changed = asyncio.Event()
        self._roster = Roster(context, store, self._scope, self._changed.set)
        self._lobby = Lobby(context, self._scope, self._catch_up, self._changed.set)
        self._inbox = Inbox(context.client, context.clock, self._dispatch, self._changed.set)
        self._is_draining = False

    async def run(self) -> None:
        """Returns once `drain` has been called and the last game is over."""
        await self._scope.run(self._serve())

    def drain(self) -> None:
        self._is_draining = True
        self._lobby.close()
        self._changed.set()

    def snapshot(self) -> Snapshot:
        views = (session.view() for session in self._roster.sessions.values())
        return Snapshot(
            account=self._context.account,
            connected=self._inbox.is_connected,
            draining=self._is_draining,
            slots_taken=self._slots_taken,
            games=tuple(view for view in views if view),
            correspondence_waiting=len(self._roster.postbox),
            queue=self._lobby.queue,
            lag_ms=self._context.lag.budget_ms,
            stuck_games=self._context.workshop.engines.stuck_games(self._context.clock.now()),
        )

    @property
    def _slots_taken(self) -> int:
        return self._roster.slots_taken + self._lobby.reserved

    async def _serve(self) -> None:
        # The list has the clocks, so the games of an earlier run open shortest first.
        await self._reconcile()
        self._roster.recall(self._remembered)
        self._scope.spawn(self._inbox.follow())
        self._scope.spawn(self._context.client.check_scope())
        self._scope.spawn(self._keep_reconciling())
        while not self._is_draining or self._roster.is_playing or self._lobby.reserved:
            self._changed.clear()
            await wait_at_most(self._start_what_is_due(), self._changed)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._lobby.finish_declining(), LAST_DECLINES_S)

    def _start_what_is_due(self) -> float:
        """Returns the seconds until more may be due."""
        replay_s = self._inbox.current_from - self._context.clock.now()
        if 1e-6 < replay_s < math.inf:
            return replay_s
        # Without the event stream, we would not hear that an accepted game has started.
        if self._inbox.is_connected and not self._context.client.quiet.is_on:
            self._lobby.admit(self._context.config.challenge.concurrency - self._slots_taken)
        if not self._is_draining:
            self._roster.visit_correspondence()
        return min(LONGEST_NAP_S, self._roster.postbox.next_check_in_s)

    def _dispatch(self, event: AccountEvent) -> None:
        match event:
            case ChallengeCreated() if not self._roster.knows(event.challenge.id):
                self._lobby.receive(event)
            case ChallengeClosed():
                self._lobby.drop(event.challenge.id)
            case GameStart():
                self._roster.start(event.game)
                self._lobby.drop(event.game.id)
            case GameFinish():
                self._roster.finish(event.game)
                self._lobby.drop(event.game.id)
        self._changed.set()

    async def _keep_reconciling(self) -> NoReturn:
        while True:
            await asyncio.sleep(RECONCILE_PERIOD_S)
            await self._reconcile()

    async def _reconcile(self) -> bool:
        """Whether the look-up worked. A failed one changes nothing."""
        known_before = set(self._roster.sessions)
        try:
            ongoing = await self._context.client.ongoing_games()
        except RequestError as error:
            log.warning("the ongoing games could not be listed", error=str(error))
            return False
        self._roster.reconcile(ongoing, known_before)
        for game in ongoing.games:
            self._lobby.drop(game.id)
        self._changed.set()
        return True

    async def _catch_up(self) -> None:
        """Either source will do: the list of games, or an event stream that has proved alive."""
        since = self._context.clock.now()
        while not await self._reconcile() and self._inbox.heard_at <= since:
            await asyncio.sleep(CATCH_UP_PERIOD_S)
        # If the list had the game, this is where the reservation's cancellation arrives.
        await asyncio.sleep(0)
