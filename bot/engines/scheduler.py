"""Shares the cores between searches: the move that is due first goes first.

A move is due when its usual thinking time is up, which is sooner on a shorter clock. Ordering by
the clock itself would let one quick game run to its end while the others lost on time.
"""

import asyncio
import math
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NoReturn

from bot.common.clock import Clock
from bot.policy.timing import SHORTEST_SEARCH_MS

# This is the due time of a search that nobody waits for. It gets only a core that is idle.
NEVER_DUE = math.inf
# These never hold up a move. First comes an external engine's search, which only marks its core as
# taken. Then come advice in a game, a finished game's review, and pondering.
EXTERNAL_SEARCH = sys.float_info.max / 4
AFTER_ALL_MOVES = sys.float_info.max / 2
AFTER_ALL_ADVICE = sys.float_info.max

_by_due = attrgetter("due_at")


@dataclass(eq=False)
class CoreLease:
    due_at: float
    share: float = 1.0  # cores for each lease, when this one was granted
    granted_at: float = math.inf
    granted: asyncio.Event = field(default_factory=asyncio.Event)
    preempted: asyncio.Event = field(default_factory=asyncio.Event)  # Another needs the core.

    def yields_at(self, rival: "CoreLease") -> float:
        """It yields at once to a more urgent rival, and to any other when its own move is due."""
        if self.due_at >= EXTERNAL_SEARCH:
            return -math.inf if rival.due_at < self.due_at else math.inf
        earliest = self.granted_at + SHORTEST_SEARCH_MS / 1000
        return earliest if rival.due_at < self.due_at else max(earliest, self.due_at)


class CoreScheduler:
    def __init__(self, cores: int, clock: Clock) -> None:
        self._cores = cores
        self._clock = clock
        self._waiting: list[CoreLease] = []
        self._running: list[CoreLease] = []
        self._review: asyncio.TimerHandle | None = None

    @property
    def has_idle_core(self) -> bool:
        """A core on which an engine only ponders counts as idle."""
        return sum(lease.due_at != NEVER_DUE for lease in self._running) < self._cores

    def resize(self, cores: int) -> None:
        self._cores = cores
        self._rebalance()

    @asynccontextmanager
    async def lease(self, due_at: float) -> AsyncIterator[CoreLease]:
        lease = CoreLease(due_at)
        self._waiting.append(lease)
        try:
            self._rebalance()
            await lease.granted.wait()
            yield lease
        finally:
            (self._running if lease.granted.is_set() else self._waiting).remove(lease)
            self._rebalance()

    async def mark_one_as_taken(self) -> NoReturn:
        """Run this beside an external engine's search, which the system schedules and not we."""
        while True:
            async with self.lease(EXTERNAL_SEARCH) as lease:
                await lease.preempted.wait()

    def _rebalance(self) -> None:
        self._waiting.sort(key=_by_due)
        wanted = sum(lease.due_at < EXTERNAL_SEARCH for lease in (*self._waiting, *self._running))
        share = self._cores / max(self._cores, wanted)
        while self._waiting and len(self._running) < self._cores:
            lease = self._waiting.pop(0)
            lease.share, lease.granted_at = share, self._clock.now()
            lease.granted.set()
            self._running.append(lease)
        self._preempt_for_the_waiting()

    def _preempt_for_the_waiting(self) -> None:
        if self._review:
            self._review.cancel()
        holders = [lease for lease in self._running if not lease.preempted.is_set()]
        # The first in line will get the cores that are already preempted.
        for rival in self._waiting[len(self._running) - len(holders) :]:
            if not holders or rival.due_at == NEVER_DUE:
                return
            holder = min(holders, key=lambda lease: (lease.yields_at(rival), -lease.due_at))
            delay_s = holder.yields_at(rival) - self._clock.now()
            if delay_s == math.inf:
                return
            if delay_s > 1e-6:
                self._review = asyncio.get_running_loop().call_later(delay_s, self._rebalance)
                return
            holder.preempted.set()
            holders.remove(holder)
