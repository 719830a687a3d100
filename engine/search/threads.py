"""Lazy SMP: several threads search the same root, and share a transposition table."""

import contextlib
import mmap
import threading
import tomllib
from collections import Counter, deque
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from engine.board.encoding import decode_move
from engine.errors import InputError
from engine.eval.network import Network
from engine.eval.selection import Evaluation
from engine.eval.weights import Weights
from engine.kernel.board.types import COLOURS, MAX_PLY, is_mate
from engine.native.loader import kernel, kernel_for
from engine.native.memory import allocate, prefault
from engine.results import Line, RootLine, SearchResult
from engine.search.deepening import IterativeDeepening, RootMoveGroups
from engine.search.time_manager import TimeManager
from engine.search_control import Deadline
from engine.variants import STANDARD, VARIANTS, Variant

SHIPPED_MARGINS = Path(__file__).parents[1] / "data" / "margins.toml"
# Fail highs and fail lows are reported only after this long, when a person might be watching.
BOUNDS_AFTER_MS = 500
# The thread with the lowest score votes as if it were this far above it.
LEAST_VOTE_CP = 8
# A thread that is more plies than this behind the deepest has lacked a core, and has no vote.
MAX_VOTE_LAG = 2
# A larger hash size is meant for long searches, and may be more than the machine really has.
MAX_PREFAULTED_MB = 256


@cache
def shipped_margins(evaluation: Evaluation, variant: Variant = STANDARD) -> dict[str, int]:
    """Return the search's margins, which differ with the evaluation's scale and reliability."""
    sections: dict[str, dict[str, int]] = tomllib.loads(SHIPPED_MARGINS.read_text())
    if variant.is_standard:
        return sections[evaluation]
    return sections["variants"] | sections[variant.name]


def allocate_tt(hash_mb: int) -> mmap.mmap:
    try:
        return allocate(hash_mb << 20)
    except OSError as error:
        raise InputError(f"cannot allocate {hash_mb} MB for the hash: {error.strerror}") from None


def use_network(worker: kernel.Worker, network: Network) -> None:
    accumulators = allocate((MAX_PLY + 1) * COLOURS * network.width * 2)
    worker.use_network(network.for_kernel, accumulators)


class SearchThreads:
    """What is kept from one move to the next: the transposition table, and a worker per thread.

    The workers evaluate with `network`, or with the classical `weights` if that is None. They
    play the network's variant. Their threads exist only during a search.
    """

    def __init__(
        self,
        hash_mb: int,
        threads: int,
        weights: Weights,
        network: Network | None,
        margins: dict[str, int],
    ) -> None:
        self._tt = allocate_tt(hash_mb)
        self._is_prefaulted = False
        self.variant = VARIANTS[network.variant] if network else STANDARD
        new_worker = kernel_for(self.variant.name).Worker
        self.workers = [new_worker(self._tt, weights.packed, margins) for _ in range(threads)]
        if network:
            for worker in self.workers:
                use_network(worker, network)

    def prefault_tt(self) -> None:
        """Touch the transposition table's pages now, so that no clock pays for the page faults."""
        if not self._is_prefaulted:
            prefault(self._tt, min(len(self._tt), MAX_PREFAULTED_MB << 20))
        self._is_prefaulted = True

    def set_game(self, packed_positions: bytearray, contempt_cp: int, gives_odds: bool) -> None:
        """Give every worker the root and the positions before it, as `encode_game` packs them."""
        for worker in self.workers:
            worker.set_game(packed_positions)
            worker.set_contempt(contempt_cp, gives_odds)

    def search(
        self,
        root_moves: RootMoveGroups,
        time_manager: TimeManager,
        chess960: bool,
        on_iteration: Callable[[SearchResult], None] | None = None,
        *,
        use_helpers: bool = True,
    ) -> SearchResult:
        """Search the root that `set_game` gave. The main worker runs in the caller's thread."""
        workers = self.workers if use_helpers else self.workers[:1]
        proves_mates = self.variant.is_standard
        main, *helpers = (
            IterativeDeepening(worker, root_moves, time_manager.limits, len(workers), proves_mates)
            for worker in workers
        )
        time_manager.is_only_move = sum(map(len, root_moves)) == 1

        def result_of(lines: list[RootLine]) -> SearchResult:
            return SearchResult(
                lines=tuple(
                    Line(tuple(decode_move(move, chess960) for move in moves), score, depth, bound)
                    for moves, score, depth, bound in lines
                ),
                seldepth=max(worker.seldepth() for worker in workers),
                nodes=sum(worker.nodes() for worker in workers),
                elapsed_ms=time_manager.elapsed_ms,
                hashfull=main.worker.hashfull(),
            )

        def report_bound() -> None:
            if on_iteration and time_manager.elapsed_ms >= BOUNDS_AFTER_MS:
                on_iteration(result_of(main.lines))

        main.worker.start_search(time_manager.deadline.memory)
        with _running(helpers, main.worker):
            for _ in main.iterations(report_bound):
                if on_iteration:
                    on_iteration(result_of(main.lines))
                if time_manager.should_stop(main.lines[0], main.best_move_share):
                    break
        return result_of(vote([each.final_lines() for each in (main, *helpers)]))


@contextlib.contextmanager
def _running(helpers: list[IterativeDeepening], main: kernel.Worker) -> Iterator[None]:
    """Run each helper in a thread of its own, until the block ends."""
    deadline = Deadline()
    threads = []
    try:
        for helper in helpers:
            helper.worker.start_search(deadline.memory)
            helper.worker.help(main)
            # A deque of length 0 runs the generator to its end and keeps nothing.
            arguments = helper.iterations(), 0
            thread = threading.Thread(target=deque, args=arguments, name="search", daemon=True)
            thread.start()
            threads.append(thread)
        yield
    finally:
        deadline.cancel()
        for thread in threads:
            thread.join()


def vote(lines_by_thread: list[list[RootLine]]) -> list[RootLine]:
    """Return the lines of the thread whose move has most support. The main thread's come first.

    Each thread supports its best move, the more the deeper it searched and the higher it scored.
    """
    main = lines_by_thread[0]
    best_lines = [lines[0] for lines in lines_by_thread if lines and lines[0].depth]
    if len(main) > 1 or len(best_lines) < 2:
        return main
    # A mate is proven, so it needs no support. Being mated is proven too, but only for one move.
    if mates := [line for line in best_lines if is_mate(line.score) and line.score > 0]:
        return [max(mates, key=lambda line: line.score)]
    if any(is_mate(line.score) for line in best_lines):
        return main
    deepest = max(line.depth for line in best_lines)
    best_lines = [line for line in best_lines if line.depth >= deepest - MAX_VOTE_LAG]
    lowest = min(line.score for line in best_lines)
    support: Counter[int] = Counter()
    for line in best_lines:
        support[line.moves[0]] += (line.score - lowest + LEAST_VOTE_CP) * line.depth
    return [max(best_lines, key=lambda line: (support[line.moves[0]], line.depth))]
