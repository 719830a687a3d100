"""Scores every move of a game, and searches those that look bad again more deeply.

Each position is searched without the move that was played, whose score comes from the position
after it. So the score after one move is the score before the next, and a sacrifice is judged by
all that the game went on to show.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import chess

from engine.coach.scale import judge, on_lichess_scale
from engine.kernel.board.types import DRAW, MATE, is_mate
from engine.limits import Limits
from engine.results import SearchResult, winning_chances

QUICK_NODES = 16_000
# The second pass may spend this much for each move of the game, and always enough for a few.
SECOND_PASS_NODES_PER_PLY, LEAST_SECOND_PASS_NODES = 32_000, 600_000
MOST_DEEP_NODES = 300_000
# A deeper search can turn a move that loses this many points into an inaccuracy.
SUSPECT_LOSS = 4
# The refutation of a move is searched deeply for so many plies, where the game follows it.
CHECKED_PLIES = 3
# Part of the nodes is kept for the moves that will look bad only after the deeper searches.
SHARE_OF_NODES_LEFT = 0.8
KEPT_PLIES = 40
LEAST_PLIES, LENGTHENING_NODES = 9, 6000


class Searcher(Protocol):
    """This is what the coach needs of an `Engine`."""

    def search(self, board: chess.Board, limits: Limits) -> SearchResult: ...

    def human_moves(self, board: chess.Board, rating: int) -> dict[chess.Move, float]: ...


class ScoredLine(NamedTuple):
    # It is on Lichess's scale, and for the side that makes the first move.
    score_cp: int
    moves: tuple[chess.Move, ...] = ()

    def after(self, move: chess.Move) -> "ScoredLine":
        """Return this line with `move` before it."""
        towards_zero = (1 if self.score_cp > 0 else -1) if is_mate(self.score_cp) else 0
        return ScoredLine(towards_zero - self.score_cp, (move, *self.moves[:KEPT_PLIES]))


def best_line(
    searcher: Searcher, board: chess.Board, nodes: int, without: chess.Move | None = None
) -> ScoredLine | None:
    """Return None if there is no move to search."""
    if not (moves := tuple(move for move in board.legal_moves if move != without)):
        return None
    found = searcher.search(board, Limits(nodes=nodes, root_moves=moves if without else ()))
    return ScoredLine(on_lichess_scale(found.score_cp), found.pv)


def lengthened(searcher: Searcher, board: chess.Board, line: ScoredLine) -> ScoredLine:
    """A search that is stopped by its nodes can leave a line too short to show what it wins."""
    end, moves = board.copy(), list(line.moves)
    for move in moves:
        end.push(move)
    while len(moves) < LEAST_PLIES and not end.is_repetition(2):
        if is_drawn(end) or not (more := best_line(searcher, end, LENGTHENING_NODES)):
            break
        # The last moves of a line have hardly been searched.
        for move in more.moves[: len(more.moves) // 2 + 1]:
            moves.append(move)
            end.push(move)
    return ScoredLine(line.score_cp, tuple(moves))


class GameScores:
    """`boards` has the position before each of `moves`, and then the last position."""

    def __init__(
        self, searcher: Searcher, boards: Sequence[chess.Board], moves: Sequence[chess.Move]
    ) -> None:
        self._searcher = searcher
        self._boards = boards
        self._moves = moves
        self._others: list[ScoredLine | None] = [None] * len(boards)
        self._deepened: set[int] = set()
        # This has the best line from each position.
        self.best = [ScoredLine(DRAW)] * len(boards)

    def played(self, index: int) -> ScoredLine:
        return self.best[index + 1].after(self._moves[index])

    def search(self) -> Iterator[float]:
        """Yield the share of the work that is done, after each search."""
        count = len(self._boards)
        # From the end, each search finds in the transposition table what the game went on to show.
        for index in reversed(range(count)):
            self._search(index, QUICK_NODES)
            self._choose_best(index)
            yield (count - index) / count / 3
        left = budget = max(SECOND_PASS_NODES_PER_PLY * count, LEAST_SECOND_PASS_NODES)
        while waiting := self._to_deepen():
            nodes = min(int(left * SHARE_OF_NODES_LEFT / len(waiting)), MOST_DEEP_NODES)
            if nodes <= QUICK_NODES:
                return
            self._deepen(max(waiting), nodes)
            left -= nodes
            yield 1 - 2 / 3 * left / budget

    def _search(self, index: int, nodes: int) -> None:
        board, is_last = self._boards[index], index == len(self._moves)
        if not (is_last and is_drawn(board)):
            played = None if is_last else self._moves[index]
            self._others[index] = best_line(self._searcher, board, nodes, without=played)

    def _choose_best(self, index: int) -> None:
        other = self._others[index]
        if index == len(self._moves):
            is_mated = self._boards[index].is_checkmate()
            self.best[index] = other or ScoredLine(-MATE if is_mated else DRAW)
        else:
            played = self.played(index)
            self.best[index] = other if other and other.score_cp > played.score_cp else played

    def _deepen(self, index: int, nodes: int) -> None:
        self._search(index, nodes)
        self._deepened.add(index)
        for earlier in range(index, -1, -1):
            before = self.best[earlier]
            self._choose_best(earlier)
            if self.best[earlier] == before:
                return

    def _to_deepen(self) -> set[int]:
        wanted = set()
        for index in filter(self._looks_bad, range(len(self._moves))):
            wanted |= {index, index + 1}
            for later in range(index + 1, min(index + CHECKED_PLIES, len(self._moves))):
                if self._loss(later) >= SUSPECT_LOSS:
                    break
                wanted.add(later + 1)
        if len(self._moves) == 1:
            wanted = {0, 1}
        return {index for index in wanted - self._deepened if self._others[index]}

    def _looks_bad(self, index: int) -> bool:
        best_cp, played_cp = self.best[index].score_cp, -self.best[index + 1].score_cp
        return self._loss(index) >= SUSPECT_LOSS or judge(best_cp, played_cp) is not None

    def _loss(self, index: int) -> float:
        best_cp, played_cp = self.best[index].score_cp, -self.best[index + 1].score_cp
        return winning_chances(best_cp) - winning_chances(played_cp)


def is_drawn(board: chess.Board) -> bool:
    """A game that stops in such a position has been drawn there."""
    return board.is_repetition(3) or board.is_fifty_moves() or board.is_insufficient_material()
