"""Shares the cores between searches: the move that is due first goes first.

A move is due when its usual thinking time is up, which is sooner on a shorter clock. Ordering by
the clock itself would let one quick game run to its end while the others lost on time.
"""

import asyncio
import math
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from operator import attrgetter

from bot.clock import Clock
from bot.policy.timing import SHORTEST_SEARCH_MS

# The claim of a search that nobody waits for. It gets only a core that no other wants.
NEVER_DUE = math.inf

_by_due = attrgetter("due_at")


@dataclass(eq=False)
class Claim:
    due_at: float
    share: float = 1.0  # cores for each claim, when this one was granted
    granted_at: float = math.inf
    granted: asyncio.Event = field(default_factory=asyncio.Event)
    recalled: asyncio.Event = field(default_factory=asyncio.Event)  # Another needs the core.

    def yields_at(self, rival: "Claim") -> float:
        """At once to a more urgent rival, and to any once its own move is due."""
        if self.due_at == NEVER_DUE:
            return -math.inf
        earliest = self.granted_at + SHORTEST_SEARCH_MS / 1000
        return earliest if rival.due_at < self.due_at else max(earliest, self.due_at)


class Processor:
    def __init__(self, cores: int, clock: Clock) -> None:
        self._cores = cores
        self._clock = clock
        self._waiting: list[Claim] = []
        self._running: list[Claim] = []
        self._review: asyncio.TimerHandle | None = None

    def resize(self, cores: int) -> None:
        self._cores = cores
        self._rebalance()

    @asynccontextmanager
    async def core(self, due_at: float) -> AsyncIterator[Claim]:
        claim = Claim(due_at)
        self._waiting.append(claim)
        try:
            self._rebalance()
            await claim.granted.wait()
            yield claim
        finally:
            (self._running if claim.granted.is_set() else self._waiting).remove(claim)
            self._rebalance()

    def _rebalance(self) -> None:
        self._waiting.sort(key=_by_due)
        wanted = sum(claim.due_at != NEVER_DUE for claim in (*self._waiting, *self._running))
        share = self._cores / max(self._cores, wanted)
        while self._waiting and len(self._running) < self._cores:
            claim = self._waiting.pop(0)
            claim.share, claim.granted_at = share, self._clock.now()
            claim.granted.set()
            self._running.append(claim)
        self._recall_for_the_waiting()

    def _recall_for_the_waiting(self) -> None:
        if self._review:
            self._review.cancel()
        holders = [claim for claim in self._running if not claim.recalled.is_set()]
        # The first in line will get the cores that are already recalled.
        for rival in self._waiting[len(self._running) - len(holders) :]:
            if not holders or rival.due_at == NEVER_DUE:
                return
            holder = min(holders, key=lambda claim: (claim.yields_at(rival), -claim.due_at))
            delay_s = holder.yields_at(rival) - self._clock.now()
            if delay_s > 1e-6:
                self._review = asyncio.get_running_loop().call_later(delay_s, self._rebalance)
                return
            holder.recalled.set()
            holders.remove(holder)
