"""Fetches the list of ongoing games, to find any start or move that the streams have missed."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import structlog

from bot.client import Client, OngoingGames, RequestError
from bot.common.clock import Clock
from bot.common.tasks import wait_at_most
from bot.daemon.active_games import ActiveGames
from bot.daemon.event_stream import EventStream
from bot.policy.timeouts import GAME_SILENCE_S

log = structlog.get_logger()

PERIOD_S = 60.0
CATCH_UP_PERIOD_S = 10.0
PAIRING_CHECK_S = 4.0


@dataclass(eq=False)
class Reconciler:
    games: ActiveGames
    events: EventStream
    client: Client
    clock: Clock
    on_list: Callable[[OngoingGames], None]

    async def reconcile(self, urgent_within_s: float | None = None) -> bool:
        """Return whether the list could be fetched. If not, nothing changes."""
        known_before = set(self.games.sessions)
        try:
            ongoing = await self.client.ongoing_games(urgent_within_s)
        except RequestError as error:
            log.warning("the ongoing games could not be listed", error=str(error))
            return False
        self.games.reconcile(ongoing, known_before)
        self.on_list(ongoing)
        return True

    async def catch_up(self) -> None:
        """Return once every game that has started is known, from the list or a live stream."""
        since = self.clock.now()
        while self.events.heard_at <= since:
            if not self.client.rate_limit.has_room:
                await asyncio.sleep(1)
            elif await self.reconcile():
                break
            elif self.events.heard_at <= since:
                await asyncio.sleep(CATCH_UP_PERIOD_S)
        # If the list had the caller's game, the caller's cancellation arrives here.
        await asyncio.sleep(0)

    async def keep_reconciling(self) -> NoReturn:
        """Reconcile every minute, and after a reconnection, whose replay can drop events."""
        while True:
            await wait_at_most(PERIOD_S, self.events.has_reconnected)
            self.events.has_reconnected.clear()
            await self.reconcile()

    async def watch_for_pairings(self, may_be_paired: Callable[[], bool]) -> NoReturn:
        """Poll while the event stream is silent, since an arena allows 30 s for a first move."""
        while True:
            await asyncio.sleep(PAIRING_CHECK_S)
            is_silent = self.clock.now() - self.events.heard_at > GAME_SILENCE_S
            if may_be_paired() and (is_silent or not self.events.is_connected):
                await self.reconcile(urgent_within_s=PAIRING_CHECK_S)
