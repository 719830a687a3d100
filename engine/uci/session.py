"""One UCI conversation.

Commands that take time or change state run in order on a worker thread. The caller's thread only
parses, so `stop`, `isready` and `quit` are heard during any search.
"""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property

import chess

from engine import __version__
from engine.bench import BENCH_DEPTH, bench
from engine.board.notation import parse_move
from engine.board.perft import PerftStoppedError, perft_by_move
from engine.errors import InputError, NoLegalMoveError
from engine.facade import Engine
from engine.levels import nearest_level
from engine.results import SearchResult
from engine.search.time_manager import allot_time
from engine.search_control import SearchControl
from engine.uci.commands import Go, parse_go, parse_position
from engine.uci.options import Settings, option_lines, presses_clear_hash
from engine.uci.report import (
    WDL_NAMES,
    bestmove_line,
    board_lines,
    evaluation_line,
    game_over_lines,
    info_lines,
    perft_lines,
)
from engine.variants import VARIANTS
from engine.wdl import material_of

_UCI_WORDS = "uci|debug|isready|setoption|register|ucinewgame|position|go|stop|ponderhit|quit"
# The protocol asks that unknown words before a command be skipped. Our own three commands count
# only at the start of a line.
COMMAND = re.compile(rf"(?:^\s*(?:d|eval|bench)|(?<!\S)(?:{_UCI_WORDS}))(?!\S)")
# Nobody can watch a search that the clock gives less time, and a line for each depth would slow it.
BRIEF_SEARCH_MS = 200


@dataclass
class PendingSearch:
    go: Go
    control: SearchControl = field(default_factory=SearchControl)
    # An infinite or pondering search may end early, but must not answer before it is asked to.
    may_answer: threading.Event = field(default_factory=threading.Event)
    answered: bool = False

    def stop(self) -> None:
        self.control.stop()
        self.may_answer.set()

    def ponder_hit(self) -> None:
        if "ponder" in self.go.flags and "infinite" not in self.go.flags:
            self.control.ponder_hit()
            self.may_answer.set()

    @property
    def needs_stop(self) -> bool:
        has_limit = bool(self.go.numbers.keys() - {"movestogo"})
        return not has_limit or (self.go.waits_to_answer and not self.may_answer.is_set())


class Session:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="uci")
        self._searches: list[PendingSearch] = []
        self._settings = Settings()
        self._book = self._settings.open_book()
        # This is None after a bad `position`, so that `go` does not answer for the previous one.
        self._board: chess.Board | None = chess.Board()
        self._position_words: list[str] = []

    @cached_property
    def _engine(self) -> Engine:
        """The engine is created on first use, so that `uci` is answered sooner."""
        return self._settings.new_engine(self._inform)

    def handle(self, line: str) -> bool:
        """Act on one line, and return whether to go on."""
        self._searches = [search for search in self._searches if not search.answered]
        found = COMMAND.search(line)
        arguments = line[found.end() :].strip() if found else ""
        match found and found[0].strip():
            case "uci":
                identity = f"id name Zeitnot {__version__}\nid author the Zeitnot developers"
                self._say("\n".join([identity, *option_lines(), "uciok"]))
            case "isready" if not all(search.control.stop_requested for search in self._searches):
                self._say("readyok")
            case "isready":
                self._enqueue(self._get_ready)
            case "setoption" if not presses_clear_hash(arguments):
                self._enqueue(lambda: self._set_option(arguments))
            case "setoption" | "ucinewgame":
                self._enqueue(lambda: self._engine.new_game())
            case "position":
                self._enqueue(lambda: self._set_position(arguments))
            case "go":
                self._stop_endless_searches()
                search = PendingSearch(parse_go(arguments.split()))
                self._searches.append(search)
                self._enqueue(lambda: self._go(search))
            case "stop":
                for search in self._searches:
                    search.stop()
            case "ponderhit":
                for search in self._searches:
                    search.ponder_hit()
            case "d":
                self._enqueue(lambda: self._say(board_lines(self._current_board())))
            case "eval":
                self._enqueue(self._evaluate)
            case "bench":
                self._enqueue(lambda: self._bench(arguments))
            case "quit":
                return False
            case None if line.strip():
                self._inform(f"error: unknown command {line.strip()[:40]!r}")
        return True

    def refuse(self, start: str, reason: str) -> None:
        """Skip a line of which only the start is known. It may have set another position."""
        self._inform(f"error: {reason}")
        found = COMMAND.search(start)
        if not found or found[0] == "position":
            self._enqueue(self._forget_position)

    def finish(self) -> None:
        """At the end of piped input, let the searches that will end by themselves do so."""
        self._stop_endless_searches()
        self._worker.submit(int).result()

    def quit(self) -> None:
        self.handle("stop")
        self._worker.shutdown()

    def _stop_endless_searches(self) -> None:
        for search in self._searches:
            if search.needs_stop:
                search.stop()

    def _enqueue(self, task: Callable[[], None]) -> None:
        self._worker.submit(task).add_done_callback(self._report_failure)

    def _report_failure(self, task: Future[None]) -> None:
        if error := task.exception():
            self._inform(f"error: {error if isinstance(error, InputError) else repr(error)}")

    def _get_ready(self) -> None:
        self._engine.prepare_for(VARIANTS[self._settings.variant])
        self._say("readyok")

    def _set_option(self, arguments: str) -> None:
        settings = self._settings.changed_by(arguments)
        book = (
            settings.open_book() if settings.needs_other_book_than(self._settings) else self._book
        )
        if settings.needs_other_engine_than(self._settings):
            self._engine = settings.new_engine(self._inform)
        if settings.variant != self._settings.variant:
            self._board = VARIANTS[settings.variant].board(chess960=settings.chess960)
        self._settings, self._book, self._position_words = settings, book, []

    def _evaluate(self) -> None:
        board = self._current_board()
        self._say(evaluation_line(board, self._engine.evaluate(board)))

    def _bench(self, depth: str) -> None:
        if not re.fullmatch(r"[0-9]{0,3}", depth):
            raise InputError(f"bench takes a depth or nothing, not {depth[:40]!r}")
        self._say(str(bench(int(depth or BENCH_DEPTH))))

    def _inform(self, text: str) -> None:
        self._say(f"info string {text}")

    def _forget_position(self) -> None:
        self._board, self._position_words = None, []

    def _set_position(self, arguments: str) -> None:
        words, known, board = arguments.split(), self._position_words, self._board
        self._forget_position()
        # A GUI sends the whole game for each move. Replaying it would take the clock's time.
        if board and "moves" in known and words[: len(known)] == known:
            for text in words[len(known) :]:
                board.push(parse_move(board, text))
        else:
            board, notices = parse_position(words, self._settings)
            for notice in notices:
                self._inform(f"{notice}")
        self._board, self._position_words = board, words

    def _go(self, search: PendingSearch) -> None:
        if search.go.ignored:
            self._inform(f"ignored {' '.join(search.go.ignored)[:80]!r}")
        try:
            answer = (
                self._perft_answer(search)
                if "perft" in search.go.numbers
                else self._best_move_answer(search)
            )
        finally:
            search.answered = True
        self._say(answer)

    def _current_board(self) -> chess.Board:
        if self._board is None:
            raise InputError("the last `position` was refused")
        return self._board

    def _perft_answer(self, search: PendingSearch) -> str:
        depth = search.go.numbers["perft"]
        try:
            return perft_lines(perft_by_move(self._current_board(), depth, search.control))
        except PerftStoppedError:
            return "info string perft was stopped"

    def _best_move_answer(self, search: PendingSearch) -> str:
        try:
            board = self._current_board()
            answer = self._book_answer(board, search.go) or self._search_answer(board, search)
        except NoLegalMoveError as error:
            answer = f"info string {error}\n{game_over_lines(board)}"
        except InputError as error:
            answer = f"info string error: {error}\nbestmove (none)"
        if search.go.waits_to_answer:
            search.may_answer.wait()
        return answer

    def _book_answer(self, board: chess.Board, go: Go) -> str | None:
        is_analysis = "infinite" in go.flags or go.root_moves or "mate" in go.numbers
        try:
            move = self._book.choose(board) if self._book and not is_analysis else None
        except InputError as error:
            self._inform(f"error: {error}")
            return None
        return f"info string book move\nbestmove {move}" if move else None

    def _search_answer(self, board: chess.Board, search: PendingSearch) -> str:
        limits = search.go.limits(board, self._settings)
        # A GUI needs a move, so this is no error as it is in the library.
        if limits.rating and board.uci_variant != "chess":
            limits = replace(limits, level=nearest_level(limits.rating), rating=None)
            self._inform(
                f"UCI_Elo is only for standard chess and Chess960: playing at level {limits.level}"
            )

        # The model of chances is fitted to standard chess only.
        shows_wdl = self._settings.shows_wdl and board.uci_variant == "chess"
        material = material_of(board) if shows_wdl else None

        def report(result: SearchResult) -> None:
            self._say(info_lines(result, material))

        is_brief = limits.clock and allot_time(limits.clock).soft_ms < BRIEF_SEARCH_MS
        result = self._engine.search(
            board,
            limits,
            control=search.control,
            on_iteration=None if is_brief and not limits.ponder else report,
        )
        if result.table_result is not None:
            self._inform(f"tablebases: {WDL_NAMES[result.table_result]}")
        return f"{info_lines(result, material)}\n{bestmove_line(result)}"
