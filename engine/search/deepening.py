"""Iterative deepening: one thread's ever deeper searches of the root."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from engine.kernel.board.types import INFINITE, MATE, MATE_BOUND, MAX_EVALUATION, is_mate
from engine.limits import MAX_NODES, Limits
from engine.native.loader import kernel
from engine.results import RootLine

# In moves. Trying everything costs some 3,000 nodes for two, and 10 million for four.
ALWAYS_PROVEN_MATES = 2
MOST_PROVEN_MATES = 4
# A search this small, such as any weaker level's, would have little left after the proof.
TOO_FEW_NODES_FOR_PROOF = 20_000
ASPIRATION_MIN_DEPTH = 4

# The root's moves in groups. Whatever their scores, no move ranks above one of an earlier group.
Tiers: TypeAlias = list[list[int]]


class Deepening:
    """`lines` always holds the best that is known so far, best first."""

    def __init__(
        self, searcher: kernel.Searcher, tiers: Tiers, limits: Limits, threads: int
    ) -> None:
        self.searcher = searcher
        self.lines: list[RootLine] = []
        # How much of the last search of the first line went into its move.
        self.best_move_share = 0.0
        self._tiers = tiers
        self._tier_of = {move: number for number, tier in enumerate(tiers) for move in tier}
        self._line_count = min(limits.lines, len(self._tier_of))
        self._max_depth = limits.max_depth
        self._node_limit = max(limits.max_nodes // threads, 1)
        # A weaker level's own budget starts after depth 1, so that it looks at every move.
        self._first_node_limit = max((limits.nodes or MAX_NODES) // threads, 1)
        self._proven_mates = min(limits.mate or ALWAYS_PROVEN_MATES, MOST_PROVEN_MATES)
        if limits.max_nodes <= TOO_FEW_NODES_FOR_PROOF and not limits.mate:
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
            for rank in range(has_mate, self._line_count):
                self._search_line(rank, depth, on_bound)
                fresh = self.lines[: rank + 1]
                if all(line.depth == depth and not line.bound for line in fresh):
                    self.lines[: rank + 1] = sorted(fresh, key=self._standing)
                if self.searcher.was_stopped():
                    return
            yield depth
            if has_mate and self._line_count == 1:
                return

    def settled_lines(self) -> list[RootLine]:
        """Where a stop has left only a bound, the move's last exact score says more."""
        return [self._exact_lines.get(x.moves[0], x) if x.bound else x for x in self.lines]

    def _standing(self, line: RootLine) -> tuple[int, int]:
        return self._tier_of[line.moves[0]], -line.score

    def _finds_short_mate(self, depth: int) -> bool:
        """Once the depth covers a mate in two, or in as many as were asked for, miss none."""
        if depth % 2 == 0 or not 1 < depth < 2 * self._proven_mates:
            return False
        self.searcher.restrict(self._tiers[0], self._node_limit)
        moves = self.searcher.prove_mate((depth + 1) // 2)
        if moves and self.lines[0].score < MATE - depth:
            self._keep(0, RootLine(moves, MATE - depth, depth))
        return bool(moves)

    def _search_line(self, rank: int, depth: int, on_bound: Callable[[], None] | None) -> None:
        alpha, beta = -INFINITE, INFINITE
        # Aspiration: the score rarely moves far, and a narrow window cuts off much more.
        window = self.searcher.aspiration_window()
        if depth >= ASPIRATION_MIN_DEPTH and abs(self.lines[rank].score) < MATE_BOUND:
            alpha, beta = self.lines[rank].score - window, self.lines[rank].score + window
        fail_highs = 0
        while True:
            # A move that has failed high is cheaper to confirm a little shallower.
            score = self._search_window(rank, depth, depth - min(fail_highs, 2), alpha, beta)
            if self.searcher.was_stopped() or alpha < score < beta:
                return
            if on_bound:
                on_bound()
            window += window // 2 + 1
            if score <= alpha:
                fail_highs, beta = 0, (alpha + beta + 1) // 2 + 1
                alpha = score - window if score - window > -MAX_EVALUATION else -INFINITE
            else:
                fail_highs += abs(score) < MATE_BOUND
                beta = score + window if score + window < MAX_EVALUATION else INFINITE

    def _search_window(self, rank: int, depth: int, plies: int, alpha: int, beta: int) -> int:
        """Search all moves but those of the better lines, and keep what that shows."""
        better = [line.moves[0] for line in self.lines[:rank]]
        tier = next(tier for tier in self._tiers if any(m not in better for m in tier))
        candidates = [line.moves[0] for line in self.lines[rank:] if line.moves[0] in tier]
        candidates += [m for m in tier if m not in better and m not in candidates]
        self.searcher.restrict(
            candidates, self._node_limit if depth > 1 else self._first_node_limit
        )
        score, moves, share = self.searcher.search_root(plies, alpha, beta)
        # A mate outside the window comes without its line, so only the window's edge is reported.
        shown = max(alpha, min(score, beta)) if is_mate(score) else score
        if rank == 0 and moves:
            self.best_move_share = share
        if moves:
            # At depth 1 the moves are not yet in order, so one that was not tried may be better.
            is_bound = score >= beta or (depth == 1 and self.searcher.was_stopped())
            self._keep(rank, RootLine(moves, shown, depth, "lower" if is_bound else None))
        elif not self.searcher.was_stopped():
            self.lines[rank] = RootLine(self.lines[rank].moves, shown, depth, "upper")
        elif not self.lines:
            self.lines = [RootLine(candidates[:1], 0, 0)]
        return score

    def _keep(self, rank: int, line: RootLine) -> None:
        others = [old for old in self.lines[rank:] if old.moves[0] != line.moves[0]]
        earlier = next((old for old in self.lines[rank:] if old.moves[0] == line.moves[0]), None)
        # A fail high brings no continuation, so the one from before stands in.
        if line.bound and earlier:
            line = line._replace(moves=earlier.moves)
        elif not line.bound:
            self._exact_lines[line.moves[0]] = line
        self.lines[rank:] = [line, *others][: self._line_count - rank]
