"""Finds finished games that the records lack, in Lichess's list of the account's games.

A game is missing if it began and ended unseen, or if the disk was unwritable until a crash.
"""

import asyncio
from dataclasses import dataclass
from typing import NoReturn

import structlog

from bot.client import MAX_EXPORTED_GAMES, Client, RequestError
from bot.common.clock import Clock
from bot.daemon.active_games import ActiveGames
from bot.lichess.events import Account
from bot.lichess.limits import DAY_S
from bot.store.store import Store

log = structlog.get_logger()

# The first look waits, so that the last run's games are taken up first.
FIRST_LOOK_S = 5.0
PERIOD_S = 900.0
# Each look overlaps the one before, since Lichess's clock is not ours.
OVERLAP_S = 600.0
LONGEST_LOOK_BACK_S = 7 * DAY_S


@dataclass(eq=False)
class Backfill:
    account: Account
    games: ActiveGames
    store: Store
    client: Client
    clock: Clock

    def __post_init__(self) -> None:
        self.store.games.begin_run(self.clock.wall())

    async def keep_looking(self) -> NoReturn:
        await asyncio.sleep(FIRST_LOOK_S)
        while True:
            await asyncio.sleep(PERIOD_S if await self._look_back() else PERIOD_S / 10)

    async def _look_back(self) -> bool:
        """Return whether every missing game has been found."""
        stored = self.store.games
        now = self.clock.wall()
        if not await self.store.db.flush():
            return False
        # A state file that was repaired may have lost this value.
        since = await stored.complete_until() or now - OVERLAP_S
        since = max(now - LONGEST_LOOK_BACK_S, min(since, now))
        try:
            listed = await self.client.finished_games(self.account.id, since)
        except RequestError as error:
            log.warning("the finished games could not be listed", error=str(error))
            return False
        # If the state file was locked at the start, its ongoing games are not known either.
        for game_id in [*await stored.ongoing_ids(), *(game.id for game in listed)]:
            if not await stored.find(game_id) and not self.games.knows(game_id):
                log.info("fetching a game that the records lack", game=game_id)
                self.games.open_later(game_id)
        is_cut = len(listed) >= MAX_EXPORTED_GAMES
        stored.set_complete_until(
            listed[-1].created_at_ms / 1000 if is_cut else max(since, now - OVERLAP_S)
        )
        return not is_cut
