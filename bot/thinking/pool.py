"""The engines that games borrow."""

from collections.abc import Callable

from bot.thinking.searcher import Searcher

# A healthy search ends within a millisecond of its limit, or of the order to stop.
STUCK_AFTER_S = 5.0


class EnginePool:
    """Grows to the most games that have run at once."""

    def __init__(self, make_searcher: Callable[[], Searcher]) -> None:
        self._make_searcher = make_searcher
        self._all: list[Searcher] = []
        self._idle: list[Searcher] = []

    def borrow(self) -> Searcher:
        for searcher in reversed(self._idle):
            if searcher.job is None:
                self._idle.remove(searcher)
                return searcher
        self._all.append(self._make_searcher())
        return self._all[-1]

    def give_back(self, searcher: Searcher) -> None:
        searcher.clear()
        self._idle.append(searcher)

    def stuck_games(self, now: float) -> tuple[str, ...]:
        jobs = (searcher.job for searcher in self._all)
        return tuple(job.game_id for job in jobs if job and now > job.due_at + STUCK_AFTER_S)

    def close(self) -> None:
        for searcher in self._all:
            searcher.close()
