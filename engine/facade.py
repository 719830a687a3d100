"""`Engine`, and the functions that use one for a single call."""

import random
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import chess

from engine.board.encoding import decode_move, encode_game, encode_position
from engine.board.fen import parse_fen
from engine.errors import InputError, NoLegalMoveError, require_range
from engine.eval.network import Network, shipped_network
from engine.eval.selection import Evaluation, choose_evaluation
from engine.eval.weights import Weights
from engine.explanation.explanation import Explanation, SearchOpinion
from engine.explanation.network_opinion import network_opinion_of
from engine.explanation.rows import break_down
from engine.explanation.verdicts import clamp_to_wdl, tablebase_verdict
from engine.human.opponent import play_like_a_person
from engine.human.predictor import HumanPredictor
from engine.human.variant_levels import play_by_scores
from engine.levels import RATINGS
from engine.limits import Limits
from engine.native.loader import kernel, kernel_for
from engine.results import SearchResult
from engine.search.deepening import RootMoveGroups
from engine.search.fifty_moves import is_last_chance, with_best_draw_first
from engine.search.threads import SearchThreads, shipped_margins
from engine.search.time_manager import TimeManager
from engine.search_control import SearchControl
from engine.tablebases import RootProbe, Tablebases
from engine.variants import STANDARD, Variant, require_standard, variant_of

if TYPE_CHECKING:
    import chess.pgn

    from engine.coach.review import Review

REVIEW_HASH_MB = 16
MAX_HASH_MB = 65_536
MAX_THREADS = 256
EXPLANATION_LIMITS = Limits(nodes=50_000, depth=20)
# For the short searches that narrow the root moves.
ROOT_CHECK_LIMITS = Limits(nodes=30_000)
# Kings and pawns count.
MIDDLEGAME_PIECES = 16
# Root moves are sorted by how many of these static exchange gains they reach. In centipawns: no
# loss, a pawn, the exchange, a minor piece, a rook, and a queen for a pawn.
SEE_THRESHOLDS = (0, 100, 180, 320, 500, 850)


class Engine:
    """A chess engine with its own transposition table.

    Engines in different threads search in parallel. `choose_evaluation` gives the rule for which
    evaluation is used in standard chess. A `chess.variant` board is played by its variant's shipped
    network, unless `network` is for that variant. `seed` makes the moves of a rating or a level
    repeatable.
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
        self._evaluation = choose_evaluation(evaluation, weights=weights, network=network)
        for given, kind in ((weights, Weights), (network, Network), (tablebases, Tablebases)):
            if given is not None and not isinstance(given, kind):
                raise InputError(f"{given!r} must first be loaded as an engine.{kind.__name__}")
        self._hash_mb = hash_mb
        self._thread_count = threads
        self._weights = weights or Weights.load()
        self._network = network
        self._tablebases = tablebases
        self._rng = random.Random(seed)
        self._searching = threading.Lock()
        # These two are for the UCI front end and the lab, and are not part of the public API.
        # Other margins take effect at the next `new_game`.
        self.margins = shipped_margins(self._evaluation)
        self.search_threads = self._new_threads(STANDARD)
        self._odds_in_table: tuple[chess.Color, int] | None = None

    def new_game(self) -> None:
        """Clear the histories and the transposition table, whose memory goes back to the system."""
        with self._searching:
            self.search_threads = self._new_threads(self.search_threads.variant)

    def _network_for(self, variant: Variant) -> Network:
        is_given = self._network and self._network.variant == variant.name
        return self._network if self._network and is_given else shipped_network(variant)

    def _new_threads(self, variant: Variant) -> SearchThreads:
        weights, network = self._weights, None
        margins = self.margins if variant.is_standard else shipped_margins("network", variant)
        if self._evaluation == "network" or not variant.is_standard:
            # The weights then score only the known endings, which a user's file must not break.
            weights, network = Weights.load(), self._network_for(variant)
        return SearchThreads(self._hash_mb, self._thread_count, weights, network, margins)

    def prepare_for(self, variant: Variant) -> None:
        """Do now what a first search would have to. This is not part of the public API."""
        with self._searching:
            if variant is not self.search_threads.variant:
                self.search_threads = self._new_threads(variant)
            self.search_threads.prefault_tt()

    @cached_property
    def _predictor(self) -> HumanPredictor:
        return HumanPredictor()

    def evaluate(self, board: chess.Board) -> int:
        """Return the static evaluation that it plays by, in centipawns for the side to move.

        Nothing is searched, so it sees no capture, check or mate. Raises `PositionError` for an
        impossible position.
        """
        packed, variant = encode_position(board), variant_of(board)
        if self._evaluation == "network" or not variant.is_standard:
            network, new_probe = self._network_for(variant), kernel_for(variant.name).NnueProbe
            probe = new_probe(Weights.load().packed, network.for_kernel)
            probe.set_position(packed)
            return probe.score()
        tracer = kernel.Tracer(self._weights.packed)
        tracer.set_position(packed)
        return tracer.evaluate() * (1 if board.turn == chess.WHITE else -1)

    def human_moves(self, board: chess.Board, rating: int) -> dict[chess.Move, float]:
        """Return the chance that a person of this rating plays each legal move, likeliest first.

        The last moves on the board's stack count too. With no legal move, the result is empty.
        """
        if rating is None:
            raise InputError("`human_moves` needs a rating")
        require_range("rating", rating, RATINGS[0], RATINGS[-1])
        require_standard(board, "people's moves")
        with self._searching:
            chances = self._predictor.chances(board, rating)
        likeliest_first = sorted(chances.items(), key=lambda item: -item[1])
        return {decode_move(move, board.chess960): chance for move, chance in likeliest_first}

    def search(
        self,
        board: chess.Board,
        limits: Limits,
        *,
        control: SearchControl | None = None,
        on_iteration: Callable[[SearchResult], None] | None = None,
    ) -> SearchResult:
        """Find a move, which is legal however early the search is stopped.

        The board's move stack is used to detect repetitions. Raises `PositionError` for an
        impossible position, and `NoLegalMoveError` if no move is legal. If this engine is
        already searching, the call waits for that search to end.
        """
        game = encode_game(board)
        moves = _root_moves(board, game, limits.root_moves)
        is_standard = variant_of(board).is_standard
        if limits.rating:
            require_standard(board, "ratings, unlike levels,")
        with self._searching:
            control = control or SearchControl()
            time_manager = TimeManager(limits, control, board.fullmove_number)
            best_draw = None if limits.imitated_rating else self._best_draw(board, moves, control)
            if is_standard and not limits.imitated_rating:
                self._set_game(board, game, _contempt_cp(board, limits), limits.gives_odds)
            else:
                self._set_game(board, game)
            if rating := limits.imitated_rating:
                result = self._imitate(board, moves, rating, limits, control)
                if on_iteration:
                    on_iteration(result)
                return result
            probe = None
            if self._tablebases and is_standard:
                probe = self._tablebases.probe(board, time_manager.has_time_for_tablebases)
            groups = self._group_by_wdl(board, moves, probe, limits, control) if probe else [moves]

            def corrected(found: SearchResult) -> SearchResult:
                found = with_best_draw_first(found, board, best_draw) if best_draw else found
                return _with_wdl_scores(found, probe)

            report = on_iteration and (lambda found: on_iteration(corrected(found)))
            result = self.search_threads.search(groups, time_manager, board.chess960, report)
        return corrected(result)

    def _set_game(
        self, board: chess.Board, game: bytearray, contempt_cp: int = 0, gives_odds: bool = False
    ) -> None:
        """When giving odds, the stored scores hold only for one side and its material."""
        pieces = board.occupied_co[board.turn] & ~board.pawns
        odds = (board.turn, pieces.bit_count()) if gives_odds else None
        variant = variant_of(board)
        if odds != self._odds_in_table or variant is not self.search_threads.variant:
            self.search_threads, self._odds_in_table = self._new_threads(variant), odds
        self.search_threads.set_game(game, contempt_cp, gives_odds)

    def _best_draw(
        self, board: chess.Board, moves: list[int], control: SearchControl
    ) -> chess.Move | None:
        """Of the moves that draw by the fifty-move rule, return the best if the game goes on."""
        if not is_last_chance(board):
            return None
        drawing = [m for m in moves if not board.is_zeroing(decode_move(m, board.chess960))]
        if len(drawing) < 2:
            return None
        going_on = board.copy(stack=False)
        going_on.halfmove_clock = 0
        self._set_game(going_on, encode_game(going_on))
        time_manager = TimeManager(ROOT_CHECK_LIMITS, control)
        return self.search_threads.search(
            [drawing], time_manager, board.chess960, use_helpers=False
        ).move

    def _imitate(
        self,
        board: chess.Board,
        moves: list[int],
        rating: int,
        limits: Limits,
        control: SearchControl,
    ) -> SearchResult:
        def search(root_moves: list[int], short: Limits) -> SearchResult:
            time_manager = TimeManager(
                replace(short, depth=min(short.max_depth, limits.max_depth)), control
            )
            return self.search_threads.search(
                [root_moves], time_manager, board.chess960, use_helpers=False
            )

        if not variant_of(board).is_standard:
            return play_by_scores(moves, board.halfmove_clock, limits, self._rng, search)
        chances = self._predictor.chances(board, rating)
        return play_like_a_person(
            {move: chances[move] for move in moves}, limits, self._rng, search
        )

    def _group_by_wdl(
        self,
        board: chess.Board,
        moves: list[int],
        probe: RootProbe,
        limits: Limits,
        control: SearchControl,
    ) -> RootMoveGroups:
        """Group the root moves by WDL, best first.

        For a search of one line, return only the moves that the tablebases allow it to choose.
        """
        named = {decode_move(move, board.chess960): move for move in moves}
        wdl_by_move = {move: probe.wdl_by_move[name] for name, move in named.items()}
        groups = [
            [move for move in moves if wdl_by_move[move] == wdl]
            for wdl in sorted(set(wdl_by_move.values()), reverse=True)
        ]
        if limits.lines > 1 or limits.mate:
            return groups
        chosen, safe = (
            [move for name, move in named.items() if name in names] or groups[0]
            for names in (probe.moves, probe.safe_moves)
        )
        # The lowest DTZ may give a queen away even when there is a mate in two, so look for one.
        if chosen != safe:
            time_manager = TimeManager(ROOT_CHECK_LIMITS, control)
            found = self.search_threads.search(
                [safe], time_manager, board.chess960, use_helpers=False
            )
            if found.mate_in:
                return [safe]
        return [chosen]

    def explain(self, board: chess.Board, *, search: bool = True) -> Explanation:
        """Explain the static evaluation term by term, and add the result of a short search."""
        require_standard(board, "explanations")
        breakdown = break_down(board, self._weights)
        network = network_opinion_of(self._network_for(STANDARD), board, breakdown.total)
        game_over = _game_over(board)
        opinion = wdl = None
        if search and not game_over:
            found = self.search(board, EXPLANATION_LIMITS)
            opinion = SearchOpinion.of(board, found, breakdown.total)
            wdl = found.table_result
        elif self._tablebases and (probe := self._tablebases.probe(board)):
            wdl = probe.wdl
        verdict = tablebase_verdict(board, wdl)
        return Explanation(
            board.fen(), breakdown, game_over, opinion, network, self._evaluation, verdict
        )

    def review(
        self,
        game: "chess.pgn.Game | chess.Board",
        *,
        rating: int | None = None,
        last: int | None = None,
        on_progress: Callable[[float], None] | None = None,
    ) -> "Review":
        """Judge each move of a game's main line, or of a board's move stack, and say why.

        `rating` is the players', in place of the game's tags. With `last`, only so many plies at
        the end are reviewed. `on_progress` gets the share that is done, and may raise to stop.
        This begins with `new_game`, so that one thread always gives the same review.
        """
        # The coach takes longer to import than the rest, and a UCI engine never needs it.
        from engine.coach.review import review_game

        self.new_game()
        return review_game(self, game, rating, last, on_progress)


def _contempt_cp(board: chess.Board, limits: Limits) -> int:
    """Analysis and endings have none, since people and draw offers expect a draw to score 0."""
    is_on_clock = limits.clock is not None or limits.ponder
    is_middlegame = board.occupied.bit_count() >= MIDDLEGAME_PIECES
    return limits.contempt_cp if is_on_clock and is_middlegame else 0


def _with_wdl_scores(result: SearchResult, probe: RootProbe | None) -> SearchResult:
    """Make the scores agree with the tablebases, which the search itself does not probe."""
    if probe is None or probe.wdl is None:
        return result
    lines = tuple(
        replace(line, score_cp=clamp_to_wdl(probe.wdl_by_move[line.moves[0]], line.score_cp))
        if line.mate_in is None
        else line
        for line in result.lines
    )
    return replace(result, lines=lines, table_result=probe.wdl)


def _game_over(board: chess.Board) -> str | None:
    if any(board.legal_moves):
        return None
    if board.is_variant_win() or board.is_variant_loss():
        return f"won by {'White' if board.turn == board.is_variant_win() else 'Black'}"
    if board.is_variant_draw():
        return "drawn"
    return "checkmate" if board.is_check() else "stalemate"


def _root_moves(board: chess.Board, game: bytearray, wanted: tuple[chess.Move, ...]) -> list[int]:
    """Sort the root moves by SEE, since a search that is stopped at once plays the first."""
    rules = kernel_for(variant_of(board).name).Rules(game)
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
    return sorted(moves, key=lambda m: [not rules.see_ge(m, gain) for gain in SEE_THRESHOLDS])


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


def review(
    game: "chess.pgn.Game | chess.Board",
    *,
    rating: int | None = None,
    last: int | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> "Review":
    """As `Engine.review`, with the shipped network."""
    return Engine(REVIEW_HASH_MB).review(game, rating=rating, last=last, on_progress=on_progress)


def best_move(fen: str | chess.Board, depth: int = 4) -> str:
    """The best move in UCI notation. Raises `PositionError` if the position allows none."""
    return Engine(hash_mb=16).search(_as_board(fen), Limits(depth=depth)).move.uci()
