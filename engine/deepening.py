"""Iterative deepening: searches ever deeper until a limit says that it is enough."""

import math
import time
from collections.abc import Callable

import chess

from engine.clock import allot_time
from engine.control import SearchControl
from engine.encoding import decode_move
from engine.kernel.types import INFINITE
from engine.limits import MAX_DEPTH, MAX_NODES, Limits
from engine.native.loader import kernel
from engine.results import SearchResult


def deepen(
    searcher: kernel.Searcher,
    board: chess.Board,
    moves: list[int],
    limits: Limits,
    control: SearchControl,
    on_iteration: Callable[[SearchResult], None] | None,
) -> SearchResult:
    started = time.perf_counter()
    soft_ms = math.inf
    if limits.clock:
        soft_ms, hard_ms = allot_time(limits.clock)
        control._stop_after(hard_ms)
        if len(moves) == 1:
            soft_ms = 0
    if limits.move_time_ms is not None:
        control._stop_after(limits.move_time_ms)

    def result() -> SearchResult:
        return SearchResult(
            pv=tuple(decode_move(move, board.chess960) for move in best_line),
            score_cp=best_score,
            depth=best_depth,
            seldepth=searcher.deepest_ply(),
            nodes=searcher.nodes(),
            elapsed_ms=1000 * (time.perf_counter() - started),
            hashfull=searcher.hashfull(),
        )

    best_line, best_score, best_depth = moves[:1], 0, 0
    for depth in range(1, (limits.depth or MAX_DEPTH) + 1):
        moves.sort(key=lambda move: move != best_line[0])
        node_limit = limits.nodes if limits.nodes and depth > 1 else MAX_NODES
        score, line = searcher.search_root(moves, depth, -INFINITE, INFINITE, node_limit)
        if line:
            best_line, best_score, best_depth = line, score, depth
        if searcher.was_stopped():
            break
        if on_iteration:
            on_iteration(result())
        if 1000 * (time.perf_counter() - started) >= soft_ms:
            break
    return result()
