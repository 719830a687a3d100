"""The engine as its users see it."""

import contextlib
import mmap
import sys
import threading
from collections.abc import Callable

import chess

from engine.control import SearchControl
from engine.deepening import deepen
from engine.encoding import SETUP, encode_game
from engine.errors import InputError, NoLegalMoveError, require_range
from engine.explanation import Explanation, SearchOpinion
from engine.fen import parse_fen
from engine.limits import Limits
from engine.native.loader import kernel
from engine.results import SearchResult
from engine.rows import break_down
from engine.weights import Weights

MAX_HASH_MB = 65_536
MAX_THREADS = 256
EXPLAINING_SEARCH = Limits(nodes=50_000, depth=20)


def map_table(hash_mb: int) -> mmap.mmap:
    """Zeroed memory that costs nothing until it is written."""
    try:
        memory = mmap.mmap(-1, hash_mb << 20, flags=mmap.MAP_PRIVATE)
    except OSError as error:
        raise InputError(f"cannot have {hash_mb} MB for the hash: {error.strerror}") from None
    if sys.platform == "linux":
        # Huge pages spare each probe a TLB miss. Some kernels are built without them.
        with contextlib.suppress(OSError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


class Engine:
    """A chess engine with its own table. Engines in different threads search in parallel."""

    def __init__(
        self, hash_mb: int = 32, threads: int = 1, *, weights: Weights | None = None
    ) -> None:
        require_range("the hash size in MB", hash_mb, 1, MAX_HASH_MB)
        require_range("the number of threads", threads, 1, MAX_THREADS)
        self._hash_mb = hash_mb
        self._weights = weights or Weights.load()
        self._searching = threading.Lock()
        self.new_game()

    def new_game(self) -> None:
        """Forget all that earlier searches learnt, and give the table's memory back."""
        with self._searching:
            self._searcher = kernel.Searcher(map_table(self._hash_mb))
            self._searcher.set_weights(self._weights.packed)
            self._searches = 0

    def search(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        control: SearchControl | None = None,
        on_iteration: Callable[[SearchResult], None] | None = None,
    ) -> SearchResult:
        """Find a move, which is legal however early the search is stopped.

        The board's move stack tells which positions would repeat. Raises `PositionError` for an
        impossible position and `NoLegalMoveError` for a finished one. Calls on one engine queue.
        """
        setups = encode_game(board)
        moves = kernel.Rules(setups[: SETUP.size]).moves()
        if not moves:
            raise NoLegalMoveError(f"there is no legal move: the position is {_game_over(board)}")
        control = control or SearchControl()
        with self._searching:
            self._searches += 1
            self._searcher.set_game(setups)
            self._searcher.begin(self._searches, control._deadline_ns)
            return deepen(self._searcher, board, moves, limits, control, on_iteration)

    def explain(self, board: chess.Board, *, search: bool = True) -> Explanation:
        """The static evaluation row by row, and what a search of a few milliseconds says."""
        breakdown = break_down(board, self._weights)
        game_over = _game_over(board)
        opinion = None
        if search and not game_over:
            opinion = SearchOpinion.of(
                board, self.search(board, EXPLAINING_SEARCH), breakdown.total
            )
        return Explanation(board.fen(), breakdown, game_over, opinion)


def _game_over(board: chess.Board) -> str | None:
    if any(board.legal_moves):
        return None
    return "checkmate" if board.is_check() else "stalemate"


def explain(fen: str, *, weights: Weights | None = None, search: bool = True) -> Explanation:
    """As `Engine.explain`, for a FEN."""
    return Engine(hash_mb=1, weights=weights).explain(parse_fen(fen).board, search=search)


def best_move(fen: str, depth: int = 4) -> str:
    """The best move in UCI notation. Raises `PositionError` if the FEN allows none."""
    return Engine(hash_mb=16).search(parse_fen(fen).board, Limits(depth=depth)).move.uci()
