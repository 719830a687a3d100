"""Iterative deepening for one thread, with aspiration windows and MultiPV."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from engine.kernel.board.types import INFINITE, MATE, MATE_BOUND, MAX_EVAL, is_mate
from engine.limits import Limits
from engine.native.loader import kernel
from engine.results import RootLine

# Mates are proven up to these lengths in moves: always, and when `Limits.mate` asks. The proof
# costs some 3,000 nodes for a mate in two, and 10 million for a mate in four.
ALWAYS_PROVEN_MATES = 2
MAX_PROVEN_MATES = 4
# A search this small would have little left after the proof.
TOO_FEW_NODES_FOR_PROOF = 20_000
ASPIRATION_MIN_DEPTH = 4

# The root moves, grouped by tablebase WDL with the best first, or else all in one group. Whatever
# the scores, no move ranks above one of an earlier group.
RootMoveGroups: TypeAlias = list[list[int]]


class IterativeDeepening:
    """Searches the root ever deeper. `lines` always holds the best lines so far."""

    def __init__(
        self,
        worker: kernel.Worker,
        groups: RootMoveGroups,
        limits: Limits,
        threads: int,
        proves_mates: bool,
    ) -> None:
        self.worker = worker
        self.lines: list[RootLine] = []
        # The best move's share of the nodes in the last search of the first line.
        self.best_move_share = 0.0
        self._groups = groups
        self._group_of = {move: number for number, group in enumerate(groups) for move in group}
        self._line_count = min(limits.lines, len(self._group_of))
        self._max_depth = limits.max_depth
        self._node_limit = max(limits.max_nodes // threads, 1)
        self._proven_mates = min(limits.mate or ALWAYS_PROVEN_MATES, MAX_PROVEN_MATES)
        if not proves_mates or (limits.max_nodes <= TOO_FEW_NODES_FOR_PROOF and not limits.mate):
            self._proven_mates = 0
        # The last line with an exact score, by its first move.
        self._exact_lines: dict[int, RootLine] = {}

    def iterations(self, on_bound: Callable[[], None] | None = None) -> Iterator[int]:
        """Yield each depth that is finished, until the search is stopped."""
        has_mate = False
        for depth in range(1, self._max_depth + 1):
            has_mate = has_mate or self._finds_short_mate(depth)
            if has_mate:
                self.lines[0] = self.lines[0]._replace(depth=depth)
            for pv_index in range(has_mate, self._line_count):
                self._search_line(pv_index, depth, on_bound)
                fresh = self.lines[: pv_index + 1]
                if pv_index and all(line.depth == depth and not line.bound for line in fresh):
                    self.lines[: pv_index + 1] = sorted(fresh, key=self._sort_key)
                if self.worker.was_stopped():
                    return
            yield depth
            if has_mate and self._line_count == 1:
                return

    def final_lines(self) -> list[RootLine]:
        """Return the lines. One that ended on a bound gets its last exact score back."""
        return [self._exact_lines.get(x.moves[0], x) if x.bound else x for x in self.lines]

    def _sort_key(self, line: RootLine) -> tuple[int, int]:
        return self._group_of[line.moves[0]], -line.score

    def _finds_short_mate(self, depth: int) -> bool:
        """Try to prove a mate, at each depth that just covers one of a proven length."""
        if depth % 2 == 0 or not 1 < depth < 2 * self._proven_mates:
            return False
        self.worker.set_root_moves(self._groups[0], self._node_limit)
        moves = kernel.prove_mate(self.worker, (depth + 1) // 2)
        if moves and self.lines[0].score < MATE - depth:
            self._store_line(0, RootLine(moves, MATE - depth, depth))
        return bool(moves)

    def _search_line(self, pv_index: int, depth: int, on_bound: Callable[[], None] | None) -> None:
        """Search one line, widening the aspiration window until the score is inside."""
        alpha, beta = -INFINITE, INFINITE
        # Aspiration: the score rarely moves far, and a narrow window cuts off much more.
        window = self.worker.aspiration_window()
        if depth >= ASPIRATION_MIN_DEPTH and abs(self.lines[pv_index].score) < MATE_BOUND:
            alpha, beta = self.lines[pv_index].score - window, self.lines[pv_index].score + window
        fail_highs = 0
        while True:
            # A move that has failed high is cheaper to confirm a little shallower.
            score = self._search_window(pv_index, depth, depth - min(fail_highs, 2), alpha, beta)
            if self.worker.was_stopped() or alpha < score < beta:
                return
            if on_bound:
                on_bound()
            window += window // 2 + 1
            if score <= alpha:
                fail_highs = 0
                # Halfway to infinity is neither a static eval nor a mate.
                beta = (alpha + beta + 1) // 2 + 1 if beta < INFINITE else beta
                alpha = score - window if score - window > -MAX_EVAL else -INFINITE
            else:
                fail_highs += abs(score) < MATE_BOUND
                beta = score + window if score + window < MAX_EVAL else INFINITE

    def _candidates(self, pv_index: int) -> list[int]:
        """Return the best group's moves that no better line has, with the best so far in front."""
        moves = self._groups[0][:]
        if pv_index:
            better = {line.moves[0] for line in self.lines[:pv_index]}
            left = ([move for move in group if move not in better] for group in self._groups)
            moves = next(filter(None, left))
        for line in self.lines[pv_index:]:
            if line.moves[0] in moves:
                moves.insert(0, moves.pop(moves.index(line.moves[0])))
                break
        return moves

    def _search_window(self, pv_index: int, depth: int, plies: int, alpha: int, beta: int) -> int:
        """Search the moves that no better line has, store the line, and return its score."""
        candidates = self._candidates(pv_index)
        self.worker.set_root_moves(candidates, self._node_limit)
        score, moves, share = self.worker.search_root(plies, alpha, beta)
        # A mate outside the window comes without its line, so only the window's edge is reported.
        shown = max(alpha, min(score, beta)) if is_mate(score) else score
        if pv_index == 0 and moves:
            self.best_move_share = share
        if moves:
            # At depth 1 the moves are not yet in order, so one that was not tried may be better.
            is_bound = score >= beta or (depth == 1 and self.worker.was_stopped())
            self._store_line(pv_index, RootLine(moves, shown, depth, "lower" if is_bound else None))
        elif not self.worker.was_stopped():
            self.lines[pv_index] = RootLine(self.lines[pv_index].moves, shown, depth, "upper")
        elif not self.lines:
            self.lines = [RootLine(candidates[:1], 0, 0)]
        return score

    def _store_line(self, pv_index: int, line: RootLine) -> None:
        others = [old for old in self.lines[pv_index:] if old.moves[0] != line.moves[0]]
        earlier = next(
            (old for old in self.lines[pv_index:] if old.moves[0] == line.moves[0]), None
        )
        # A fail high has no PV, so the move's earlier PV is kept.
        if line.bound and earlier:
            line = line._replace(moves=earlier.moves)
        elif not line.bound:
            self._exact_lines[line.moves[0]] = line
        self.lines[pv_index:] = [line, *others][: self._line_count - pv_index]
