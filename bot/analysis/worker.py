"""The process that analyses for the pages and the chat. It reads pickled calls from its input.

As a separate process, it can hold no lock that a game waits for, and its crash ends no game.
"""

import os
import pickle
import sys
import threading
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import chess

import engine
from bot.analysis.draw_rules import draw_notice
from bot.analysis.jobs import Jobs
from bot.analysis.positions import (
    board_after,
    exact_fen,
    legal_steps,
    score_of,
    step_at,
    steps_along,
)
from bot.analysis.questions import RATING_TAGS
from bot.config.assets import AssetOpener
from bot.config.engine import EngineSettings
from engine.board.pgn import play, read_game, text_of_file

Json = dict[str, Any]

LOWEST_PRIORITY = 19
LINES_SEARCH = engine.Limits(lines=3, move_time_ms=10_000, depth=40)
SHOWN_PLIES = 14
SHOWN_TAGS = ("White", "Black", *RATING_TAGS, "Result")
LONGEST_SHOWN_TAG = 60


class Search:
    """The best lines of one position, deepening in a thread."""

    def __init__(self, chess_engine: engine.Engine, board: chess.Board, rows_total: int) -> None:
        self._board = board
        self._rows_total = rows_total
        self._latest: engine.SearchResult | None = None
        self._control = engine.SearchControl()
        self._thread = threading.Thread(target=self._run, args=[chess_engine], daemon=True)
        self._thread.start()

    def report(self) -> Json:
        state = "searching" if self._thread.is_alive() else "done"
        if not (result := self._latest):
            return {"state": state}
        lines = [
            {
                "score": score_of(line, self._board.turn == chess.WHITE),
                "steps": steps_along(self._board, line.moves[:SHOWN_PLIES]),
            }
            for line in result.lines
        ]
        opinion = asdict(engine.SearchOpinion.of(self._board, result, self._rows_total))
        return {"state": state, "depth": result.depth, "lines": lines, "opinion": opinion}

    def stop(self) -> None:
        self._control.stop()

    def _run(self, chess_engine: engine.Engine) -> None:
        def note(result: engine.SearchResult) -> None:
            # Part of the way through a depth, the lines are out of order.
            if not self._latest or len({line.depth for line in result.lines}) == 1:
                self._latest = result

        board = self._board.copy()
        note(chess_engine.search(board, LINES_SEARCH, control=self._control, on_iteration=note))


class Worker:
    """Its methods raise `InputError` for an impossible position or game."""

    def __init__(self, settings: EngineSettings) -> None:
        builtin = settings.changed({"external": None})
        assets = AssetOpener(Path()).open(builtin, fault=_refuse, warn=lambda *_: None)
        self._evaluator = assets.make_engine(hash_mb=2, threads=1)
        self._engine = assets.make_engine(hash_mb=32, threads=1)
        self._search: Search | None = None

    def read(self, fen: str | None, pgn: str | None) -> Json:
        read = read_game(fen, pgn)
        start = read.board.root()
        tags = {name: read.tags.get(name.upper(), "").strip("?*") for name in SHOWN_TAGS}
        return {
            "fen": exact_fen(start),
            "steps": [step_at(start), *steps_along(start, read.board.move_stack)],
            "tags": {name: value[:LONGEST_SHOWN_TAG] for name, value in tags.items() if value},
            "notices": read.notices,
        }

    def decode(self, file: bytes) -> Json:
        return {"text": text_of_file(file)}

    def rows(self, fen: str, moves: str) -> Json:
        board, before = board_after(fen, moves), None
        if board.move_stack:
            last = board.pop()
            before = self._evaluator.explain(board, search=False)
            board.push(last)
        return {"explanation": self._explain(board, before), "legal": legal_steps(board)}

    def preview(self, fen: str, moves: str, candidates: list[str]) -> Json:
        """Return the explanation after each candidate move."""
        board, explanations = board_after(fen, moves), {}
        before = self._evaluator.explain(board, search=False)
        for candidate in candidates:
            play(board, [candidate])
            explanations[candidate] = self._explain(board, before)
            board.pop()
        return explanations

    def start_search(self, fen: str, moves: str) -> Json:
        self.stop_search()
        board = board_after(fen, moves)
        if not any(board.legal_moves):
            return {"state": "over"}
        self._search = Search(
            self._engine, board, self._evaluator.explain(board, search=False).total
        )
        return self.report_search()

    def report_search(self) -> Json:
        return self._search.report() if self._search else {"state": "failed"}

    def stop_search(self) -> None:
        if self._search:
            self._search.stop()
        self._search = None

    def _explain(self, board: chess.Board, before: engine.Explanation | None) -> Json:
        fields = self._evaluator.explain(board, search=False).as_dict(before)
        return fields | {"draw_notice": draw_notice(board)}


def _refuse(key: tuple[str, ...], problem: str) -> None:
    raise engine.InputError(f"{'.'.join(key)}: {problem}")


def _lower_priority() -> None:
    os.nice(LOWEST_PRIORITY)
    # Linux may first share the processor among sessions, each of which has its own niceness.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(LOWEST_PRIORITY))


def main() -> None:
    calls, replies = sys.stdin.buffer, sys.stdout.buffer
    settings, worker, jobs = pickle.load(calls), None, Jobs()
    engine.explain(chess.STARTING_FEN, search=False)
    # The priority drops after the imports, which would otherwise take a minute on a busy machine.
    _lower_priority()
    while True:
        method, arguments = pickle.load(calls)
        try:
            if not hasattr(jobs, method):
                worker = worker or Worker(settings)
            reply = (getattr(jobs, method, None) or getattr(worker, method))(*arguments)
        except engine.InputError as error:
            reply = engine.InputError(str(error))
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        main()
