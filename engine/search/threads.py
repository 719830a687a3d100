"""Lazy SMP: several threads search the same root, and help each other through the table."""

import threading
import tomllib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import chess

from engine.board.encoding import decode_move
from engine.control import SearchControl
from engine.limits import Limits
from engine.native.loader import kernel
from engine.results import Line, RootLine, SearchResult
from engine.search.deepening import Deepening, Tiers
from engine.search.time_manager import Timekeeper

# A search that reports bounds does so only after this long, when a person might be watching.
BOUNDS_AFTER_MS = 500
Report = Callable[[SearchResult], None]
SHIPPED_MARGINS = Path(__file__).parents[1] / "data" / "margins.toml"


@cache
def shipped_margins(evaluation: str) -> dict[str, int]:
    """Each evaluation has its own, since they differ in scale and in reliability."""
    margins: dict[str, int] = tomllib.loads(SHIPPED_MARGINS.read_text())[evaluation]
    return margins


class Team:
    """One search. Its clock starts when the team is made."""

    def __init__(self, board: chess.Board, limits: Limits, control: SearchControl) -> None:
        self._chess960 = board.chess960
        self._limits = limits
        self._control = control
        self.timekeeper = Timekeeper(limits, control)
        self._members: list[Deepening] = []

    def search(
        self, searchers: list[kernel.Searcher], tiers: Tiers, on_iteration: Report | None
    ) -> SearchResult:
        """The searchers hold the game already. The first runs in the caller's thread."""
        self._members = [Deepening(each, tiers, self._limits, len(searchers)) for each in searchers]
        leader = self._members[0]
        self.timekeeper.is_forced = sum(map(len, tiers)) == 1

        def report_bound() -> None:
            if on_iteration and self.timekeeper.elapsed_ms >= BOUNDS_AFTER_MS:
                on_iteration(self._result(leader.lines))

        leader.searcher.begin(self._control._deadline_ns)
        with self._helpers_running():
            for _ in leader.iterations(report_bound):
                if on_iteration:
                    on_iteration(self._result(leader.lines))
                if self.timekeeper.is_enough(leader.lines[0], leader.best_move_share):
                    break
        return self._result(self._most_convincing().settled_lines())

    @contextmanager
    def _helpers_running(self) -> Iterator[None]:
        control = SearchControl()
        threads = []
        try:
            for helper in self._members[1:]:
                helper.searcher.begin(control._deadline_ns)
                exhaust = helper.iterations(), 0
                thread = threading.Thread(target=deque, args=exhaust, name="search", daemon=True)
                thread.start()
                threads.append(thread)
            yield
        finally:
            control.stop()
            for thread in threads:
                thread.join()

    def _most_convincing(self) -> Deepening:
        """A helper, if it got at least as deep as the leader and found something better."""
        best = self._members[0]
        for helper in self._members[1:]:
            if len(best.lines) == len(helper.lines) == 1:
                (line,), (rival,) = helper.lines, best.lines
                if line.depth >= rival.depth and line.score > rival.score and line.bound != "upper":
                    best = helper
        return best

    def _result(self, lines: list[RootLine]) -> SearchResult:
        searchers = [member.searcher for member in self._members]
        return SearchResult(
            lines=tuple(
                Line(tuple(decode_move(m, self._chess960) for m in moves), score, depth, bound)
                for moves, score, depth, bound in lines
            ),
            seldepth=max(searcher.deepest_ply() for searcher in searchers),
            nodes=sum(searcher.nodes() for searcher in searchers),
            elapsed_ms=self.timekeeper.elapsed_ms,
            hashfull=searchers[0].hashfull(),
        )
