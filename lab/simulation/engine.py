"""The engine reads the real clock, so a simulation has to imitate its thinking time."""

from dataclasses import replace

import engine
from bot.common.tasks import wait_at_most
from bot.config import Assets
from bot.engines.builtin import BuiltinEngine
from bot.engines.interface import SearchJob
from bot.policy.capacity import Capacity

DEPTH = 3


class SimulatedEngine(BuiltinEngine):
    """A real but shallow search, which then takes the simulated time that a full one would."""

    depth = DEPTH

    def __init__(self, capacity: Capacity, assets: Assets) -> None:
        super().__init__(replace(capacity, hash_mb=1, threads=1), assets)

    async def search(self, job: SearchJob) -> engine.SearchResult:
        shallow = replace(job.limits, depth=self.depth, clock=None, move_time_ms=None)
        result = await super().search(replace(job, limits=shallow))
        clock, move_time_ms = job.limits.clock, job.limits.move_time_ms
        move_number = job.board.fullmove_number
        think_ms = engine.allot_time(clock, move_number).soft_ms if clock else move_time_ms or 0
        await wait_at_most(think_ms / 1000, job.preempted)
        return result
