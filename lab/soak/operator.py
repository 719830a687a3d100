"""The bot's operator, who enters arenas, leaves them, and now and then pauses the bot."""

import asyncio
import random
from collections import Counter
from contextlib import suppress

from bot.common.errors import CommandError, SetupError
from bot.sandbox import Terms, User
from bot.store.schedule import ArenaEntry
from lab.simulation import World

ARENA_CLOCKS = [(60, 0), (60, 1), (180, 0)]


class Operator:
    def __init__(self, world: World, rng: random.Random, rival: User) -> None:
        self._world = world
        self._rng = rng
        self._rival = rival
        self.counts: Counter[str] = Counter()
        self.is_done = False
        self.unstored_arenas: set[str] = set()

    async def give_commands(self) -> None:
        while True:
            await asyncio.sleep(self._rng.expovariate(1 / 150))
            if self.is_done:
                return
            command = self._rng.choices([self._join, self._pause, self._leave], [4, 4, 1])[0]
            # The bot may be in an arena already, or not logged in, or the request may fail.
            with suppress(CommandError, SetupError):
                await command()

    async def _join(self) -> None:
        if not (state := self._world.snapshot()) or state.arena:
            return
        terms = Terms(*self._rng.choice(ARENA_CLOCKS), rated=True)
        arena = self._world.site.open_arena(terms, self._rival, self._rng.choice((0, 60)), 600)
        if self._world.disk.is_limited:
            self.unstored_arenas.add(arena.id)
        # A command ends with the daemon that it was given to.
        if await self._world.command(self._world.daemon.join_arena(ArenaEntry(arena.id))):
            self.counts["arenas"] += 1

    async def _pause(self) -> None:
        daemon = self._world.daemon
        daemon.pause()
        self.counts["pauses"] += 1
        await asyncio.sleep(self._rng.uniform(5, 60))
        if not self._world.has_stopped and daemon is self._world.daemon:
            daemon.resume()

    async def _leave(self) -> None:
        if not self._world.has_stopped:
            self.counts["arenas left"] += self._world.daemon.leave_arena()
