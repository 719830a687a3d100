"""The engine as its users see it."""

import contextlib
import mmap
import random
import sys
import threading
from collections.abc import Callable
from dataclasses import replace

import chess

from engine.board.encoding import SETUP, decode_move, encode_game
from engine.board.fen import parse_fen
from engine.control import SearchControl
from engine.errors import InputError, NoLegalMoveError, require_choice, require_range
from engine.eval.network import Network
from engine.eval.weights import Weights
from engine.explanation.explanation import Evaluation, Explanation, SearchOpinion
from engine.explanation.network_opinion import consult_network
from engine.explanation.rows import break_down
from engine.explanation.verdicts import table_score, table_verdict
from engine.levels import FULL_STRENGTH, LEVELS, Level
from engine.limits import Limits
from engine.native.loader import kernel
from engine.results import SearchResult
from engine.search.deepening import Tiers
from engine.search.threads import Team, shipped_margins
from engine.tablebases import Tablebases, TableVerdict

MAX_HASH_MB = 65_536
MAX_THREADS = 256
# A larger table is for long searches, and may be more than the machine really has.
MOST_CLAIMED_MB = 256
EXPLAINING_SEARCH = Limits(nodes=50_000, depth=20)
# In centipawns: no loss, and then a pawn, the exchange, a piece, a rook and a queen for a pawn.
EXCHANGE_GAINS = (0, 100, 180, 320, 500, 850)
MATE_GLANCE = Limits(nodes=30_000)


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
    """A chess engine with its own table. Engines in different threads search in parallel.

    It plays by the network, unless `evaluation` says "classical" or only `weights` are given.
    `seed` makes the misjudgements of the weaker levels repeatable.
    """

    def __init__(
        self,
        hash_mb: int = 32,
        threads: int = 1,
        *,
        evaluation: Evaluation | None = None,
        weights: Weights | None = None,
        network: Network | None = None,
        tablebases: Tablebases | None = None,
        seed: int | None = None,
    ) -> None:
        require_range("the hash size in MB", hash_mb, 1, MAX_HASH_MB)
        require_range("the number of threads", threads, 1, MAX_THREADS)
        require_choice("the evaluation", evaluation or "network", Evaluation)
        for given, kind in ((weights, Weights), (network, Network), (tablebases, Tablebases)):
            if given is not None and not isinstance(given, kind):
                raise InputError(f"{given!r} must first be loaded as an engine.{kind.__name__}")
        self._hash_mb = hash_mb
        self._threads = threads
        self._weights = weights or Weights.load()
        self._network = network or Network.load()
        self._evaluation = evaluation or ("classical" if weights and not network else "network")
        self._margins = shipped_margins(self._evaluation)
        self._tablebases = tablebases
        self._rng = random.Random(seed)
        self._searching = threading.Lock()
        self._start_afresh(FULL_STRENGTH)

    def new_game(self) -> None:
        """Forget all that earlier searches learnt, and give the table's memory back."""
        with self._searching:
            self._start_afresh(self._level)

    def _start_afresh(self, level: int) -> None:
        """A new level needs this too: the table holds the judgements of the old one."""
        self._table: mmap.mmap = map_table(self._hash_mb)
        self._is_claimed = False
        self._level = level
        threads = self._threads if level == FULL_STRENGTH else 1
        self._searchers = [self._new_searcher(LEVELS[level]) for _ in range(threads)]

    def _claim_memory(self) -> None:
        """Have the system find the table's pages now, and not while a clock runs."""
        if not self._is_claimed:
            for start in range(0, min(self._hash_mb, MOST_CLAIMED_MB) << 20, mmap.PAGESIZE):
                self._table[start] |= 0
        self._is_claimed = True

    def _new_searcher(self, level: Level) -> kernel.Searcher:
        if self._evaluation == "classical":
            searcher = kernel.Searcher(self._table, self._weights.packed, self._margins)
        else:
            # Here weights serve only the known endings, which a user's must not break.
            searcher = kernel.Searcher(self._table, Weights.load().packed, self._margins)
            self._network._attach_to(searcher)
        searcher.set_level(level.horizon, level.misjudgement_cp, self._rng.getrandbits(64))
        return searcher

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
        moves = _root_moves(board, setups, limits.root_moves)
        with self._searching:
            control = control or SearchControl()
            team = Team(board, limits, control)
            if limits.level != self._level:
                self._start_afresh(limits.level)
            for searcher in self._searchers:
                searcher.set_game(setups)
            verdict = None
            if self._tablebases and limits.level == FULL_STRENGTH:
                verdict = self._tablebases.probe(board, team.timekeeper.has_time_for_tables)
            tiers = self._rank(board, moves, verdict, limits, control) if verdict else [moves]
            report = on_iteration and (lambda found: on_iteration(_agreeing_with(verdict, found)))
            result = team.search(self._searchers, tiers, report)
        return _agreeing_with(verdict, result)

    def _rank(
        self,
        board: chess.Board,
        moves: list[int],
        verdict: TableVerdict,
        limits: Limits,
        control: SearchControl,
    ) -> Tiers:
        """By the tables' results. For a single line, only the moves to choose from."""
        named = {decode_move(move, board.chess960): move for move in moves}
        results = {move: verdict.results[name] for name, move in named.items()}
        tiers = [
            [move for move in moves if results[move] == result]
            for result in sorted(set(results.values()), reverse=True)
        ]
        if limits.lines > 1 or limits.mate:
            return tiers
        chosen, safe = (
            [move for name, move in named.items() if name in names] or tiers[0]
            for names in (verdict.moves, verdict.safe_moves)
        )
        # To the tables a queen given away is progress, even beside a mate in two.
        if chosen != safe:
            glance = Team(board, MATE_GLANCE, control).search(self._searchers[:1], [safe], None)
            if glance.mate_in:
                return [safe]
        return [chosen]

    def explain(self, board: chess.Board, *, search: bool = True) -> Explanation:
        """The static evaluation row by row, and what a search of a few milliseconds says."""
        breakdown = break_down(board, self._weights)
        network = consult_network(self._network, board, breakdown.total)
        game_over = _game_over(board)
        opinion = table_result = None
        if search and not game_over:
            found = self.search(board, EXPLAINING_SEARCH)
            opinion = SearchOpinion.of(board, found, breakdown.total)
            table_result = found.table_result
        elif self._tablebases and (probed := self._tablebases.probe(board)):
            table_result = probed.result
        tables = table_verdict(board, table_result)
        return Explanation(
            board.fen(), breakdown, game_over, opinion, network, self._evaluation, tables
        )


def _agreeing_with(verdict: TableVerdict | None, result: SearchResult) -> SearchResult:
    """The search does not read the tables, so it can think a drawn ending won."""
    if verdict is None or verdict.result is None:
        return result
    lines = tuple(
        replace(line, score_cp=table_score(verdict.results[line.moves[0]], line.score_cp))
        if line.mate_in is None
        else line
        for line in result.lines
    )
    return replace(result, lines=lines, table_result=verdict.result)


def _game_over(board: chess.Board) -> str | None:
    if any(board.legal_moves):
        return None
    return "checkmate" if board.is_check() else "stalemate"


def _root_moves(board: chess.Board, setups: bytearray, wanted: tuple[chess.Move, ...]) -> list[int]:
    """By what each wins in an exchange, since a search that is stopped at once plays the first."""
    rules = kernel.Rules(setups[: SETUP.size])
    moves = rules.moves()
    if not moves:
        raise NoLegalMoveError(f"there is no legal move: the position is {_game_over(board)}")
    if wanted:
        moves = [
            m
            for m in moves
            if decode_move(m, True) in wanted or decode_move(m, board.chess960) in wanted
        ]
    if not moves:
        raise InputError("none of the moves to search is legal")
    return sorted(
        moves, key=lambda m: [not rules.exchange_wins(m, gain) for gain in EXCHANGE_GAINS]
    )


def _as_board(position: str | chess.Board) -> chess.Board:
    if isinstance(position, chess.Board):
        return position
    if not isinstance(position, str):
        raise InputError(f"expected a FEN or a chess.Board, not {type(position).__name__}")
    return parse_fen(position).board


def explain(
    fen: str | chess.Board,
    *,
    evaluation: Evaluation | None = None,
    weights: Weights | None = None,
    network: Network | None = None,
    search: bool = True,
) -> Explanation:
    """As `Engine.explain`, for a FEN or a board."""
    engine = Engine(hash_mb=1, evaluation=evaluation, weights=weights, network=network)
    return engine.explain(_as_board(fen), search=search)


def best_move(fen: str | chess.Board, depth: int = 4) -> str:
    """The best move in UCI notation. Raises `PositionError` if the position allows none."""
    return Engine(hash_mb=16).search(_as_board(fen), Limits(depth=depth)).move.uci()
