"""The engines that games borrow."""

from collections.abc import Callable
from weakref import WeakSet

from bot.thinking.allocator import return_large_blocks
from bot.thinking.searcher import Searcher

# A healthy search ends within a millisecond of its limit, or of the order to stop.
STUCK_AFTER_S = 5.0


class EnginePool:
    """Grows to the most games that have run at once."""

    def __init__(self, make_searcher: Callable[[], Searcher]) -> None:
        return_large_blocks()
        self._make_searcher = make_searcher
        self._all: list[Searcher] = []
        self._idle: list[Searcher] = []
        self._outdated: set[Searcher] = set()
        # The thread of a stuck search keeps its searcher alive, and so in this set.
        self._dropped: WeakSet[Searcher] = WeakSet()

    def renew(self, make_searcher: Callable[[], Searcher]) -> None:
        """The engines that are out on loan are dropped when they come back."""
        self._make_searcher, self._outdated = make_searcher, set(self._all)
        while self._idle:
            self.give_back(self._idle.pop())

    def is_outdated(self, searcher: Searcher) -> bool:
        return searcher in self._outdated

    def borrow(self) -> Searcher:
        for searcher in reversed(self._idle):
            if searcher.run is None:
                self._idle.remove(searcher)
                return searcher
        self._all.append(self._make_searcher())
        return self._all[-1]

    def give_back(self, searcher: Searcher) -> None:
        if searcher in self._outdated:
            self._outdated.remove(searcher)
            self._all.remove(searcher)
            self._dropped.add(searcher)
            searcher.close()
        else:
            searcher.clear()
            self._idle.append(searcher)

    def stuck_games(self, now: float) -> tuple[str, ...]:
        runs = (searcher.run for searcher in (*self._all, *self._dropped))
        return tuple(run.game_id for run in runs if run and now > run.due_at + STUCK_AFTER_S)

    def close(self) -> None:
        for searcher in self._all:
            searcher.close()
