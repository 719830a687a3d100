"""The engine reads the real clock, so in a simulation its thinking time has to be acted."""

from dataclasses import replace

import engine
from bot.config import Equipment
from bot.policy.capacity import Capacity
from bot.tasks import wait_at_most
from bot.thinking import Searcher, SearchJob

DEPTH = 3


class SimulatedSearcher(Searcher):
    """A real but shallow search, which then takes the simulated time that a full one would."""

    def __init__(self, capacity: Capacity, equipment: Equipment) -> None:
        super().__init__(equipment.make_engine(hash_mb=1, threads=1))

    async def search(self, job: SearchJob) -> engine.SearchResult:
        shallow = replace(job.limits, depth=DEPTH, clock=None, move_time_ms=None)
        result = await super().search(replace(job, limits=shallow))
        clock, move_time_ms = job.limits.clock, job.limits.move_time_ms
        think_ms = engine.allot_time(clock).soft_ms if clock else move_time_ms or 0
        await wait_at_most(think_ms / 1000, job.recalled)
        return result
