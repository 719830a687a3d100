"""Injects random faults into requests, streams, the network, the disk and the process."""

import asyncio
import random
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import NoReturn

from bot.sandbox import Break, Fault
from lab.simulation import ME, World
from lab.simulation.disk import RECORDING_STEPS

REQUEST_FAULT_RATE = 0.03
# No game starts for a minute after a 429, so it has to be rarer than the other faults.
_FAULT_WEIGHTS = {fault: 1 if fault is Fault.RATE_LIMIT else 6 for fault in Fault}
_NOISE = (b"<html>\n", b'{"type":"novelty"}\n', b"\x00\xff\n")


@dataclass(frozen=True)
class Disruption:
    """A period in which one game, or every game, could not be served."""

    game_id: str | None
    start: float
    end: float


class FaultInjector:
    def __init__(self, world: World, rng: random.Random) -> None:
        self._world = world
        self._rng = rng
        self.counts: Counter[str] = Counter()
        self._disruptions: deque[Disruption] = deque(maxlen=500)
        self._restarts = cycle([*RECORDING_STEPS, "at any moment", "drain"])

    def fail_requests(self) -> None:
        self._world.faults.otherwise = self._fault_for

    def disruptions_of(self, game_id: str) -> list[Disruption]:
        calls = (call for call in self._world.sandbox.calls if call.fault and game_id in call.path)
        lasting = [
            disruption for disruption in self._disruptions if disruption.game_id in (None, game_id)
        ]
        return lasting + [Disruption(game_id, call.at, call.at) for call in calls]

    async def break_streams(self) -> NoReturn:
        while True:
            await self._about(12)
            site = self._world.site
            feeds = {id_: room.feeds[ME] for id_, room in site.rooms.items() if ME in room.feeds}
            if ME in site.event_feeds and self._rng.random() < 0.15:
                feeds = {"events": site.event_feeds[ME]}
            if not feeds:
                continue
            name, feed = self._rng.choice(list(feeds.items()))
            feed.send_bytes(self._rng.choice(_NOISE))
            feed.interrupt(self._rng.choice(list(Break)))
            self._note("broken streams", name, lasting_s=0)

    async def disrupt_network(self) -> NoReturn:
        while True:
            self._world.faults.round_trip_s = self._rng.uniform(0.01, 0.2)
            await self._about(400)
            outage_s = self._rng.uniform(0.5, 10)
            self._note("outages", None, outage_s)
            await self._world.sandbox.go_offline()
            await asyncio.sleep(outage_s)
            await self._world.sandbox.come_online()

    async def suspend(self) -> NoReturn:
        """The clocks run on, as when a laptop sleeps or a container is paused."""
        while True:
            await self._about(1500)
            asleep_s = self._rng.uniform(5, 30)
            self._note("suspensions", None, asleep_s)
            self._world.clock.skip(asleep_s)

    async def fill_disk(self, pgn_file: Path) -> NoReturn:
        """Half of the time there is room for the first lines of one more game."""
        while True:
            await self._about(600)
            size = pgn_file.stat().st_size if pgn_file.exists() else 0
            self.counts["full disks"] += 1
            self._world.disk.limit_files_to(self._rng.choice((0, size + 150)))
            await asyncio.sleep(self._rng.uniform(20, 200))
            self._world.disk.limit_files_to(None)

    async def restart(self, settings: Mapping[str, object]) -> None:
        world, how = self._world, next(self._restarts)
        if how == "drain":
            await self._drain_and_start(settings)
            return
        if how in RECORDING_STEPS and await world.crash_at(how):
            self.counts[f"kills {how}"] += 1
        await world.crash()
        down_s = self._rng.uniform(1, 3)
        self._note("kills", None, down_s)
        await asyncio.sleep(down_s)
        world.launch(**settings)

    async def _drain_and_start(self, settings: Mapping[str, object]) -> None:
        self.counts["drains"] += 1
        self._world.drain()
        await self._world.stopped()
        self._world.launch(**settings)

    def _fault_for(self, route: str) -> Fault | None:
        if self._rng.random() >= REQUEST_FAULT_RATE:
            return None
        (fault,) = self._rng.choices(list(_FAULT_WEIGHTS), list(_FAULT_WEIGHTS.values()))
        self.counts["failed requests"] += 1
        if route == "account":
            self._note("failed logins", None, lasting_s=0)
        return fault

    def _note(self, kind: str, game_id: str | None, lasting_s: float) -> None:
        now = self._world.clock.now()
        self.counts[kind] += 1
        self._disruptions.append(Disruption(game_id, now, now + lasting_s))

    async def _about(self, seconds: float) -> None:
        await asyncio.sleep(self._rng.expovariate(1 / seconds))
