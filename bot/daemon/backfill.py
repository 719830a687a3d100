"""Finds finished games that the records lack, in Lichess's list of the account's games.

A game is missing if it began and ended unseen, or if the disk took nothing before a crash.
"""

import asyncio
from typing import NoReturn

import structlog

from bot.client import MAX_EXPORTED_GAMES, RequestError
from bot.daemon.roster import Roster
from bot.game import GameContext
from bot.lichess import DAY_S
from bot.store.store import Store

log = structlog.get_logger()

# The last run's games come first.
FIRST_LOOK_S = 5.0
PERIOD_S = 900.0
# Each look overlaps the one before, since Lichess's clock is not ours.
OVERLAP_S = 600.0
LONGEST_LOOK_BACK_S = 7 * DAY_S


class Backfill:
    def __init__(self, context: GameContext, store: Store, roster: Roster) -> None:
        self._context = context
        self._store = store
        self._roster = roster
        store.games.begin_run(context.clock.wall())

    async def keep_looking(self) -> NoReturn:
        await asyncio.sleep(FIRST_LOOK_S)
        while True:
            await asyncio.sleep(PERIOD_S if await self._look_back() else PERIOD_S / 10)

    async def _look_back(self) -> bool:
        """Whether every missing game has been found."""
        context, games = self._context, self._store.games
        now = context.clock.wall()
        if not await self._store.db.flush():
            return False
        # A state file that was repaired may have lost the moment.
        since = await games.complete_until() or now - OVERLAP_S
        since = max(now - LONGEST_LOOK_BACK_S, min(since, now))
        try:
            listed = await context.client.finished_games(context.account.id, since)
        except RequestError as error:
            log.warning("the finished games could not be listed", error=str(error))
            return False
        # If the state file was locked at the start, its ongoing games are not known either.
        for game_id in [*await games.ongoing_ids(), *(game.id for game in listed)]:
            if not await games.find(game_id) and not self._roster.knows(game_id):
                log.info("fetching a game that the records lack", game=game_id)
                self._roster.visit_later(game_id)
        is_cut = len(listed) >= MAX_EXPORTED_GAMES
        games.set_complete_until(
            listed[-1].created_at_ms / 1000 if is_cut else max(since, now - OVERLAP_S)
        )
        return not is_cut
