"""The process that does Explain's chess. It reads pickled calls, and ends with its input.

Apart from the daemon, it can hold no lock that a game waits for, and its crash ends no game.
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
from bot.config.equipment import open_equipment
from bot.config.play import EngineSettings
from bot.web.explain.draw_rules import draw_notice
from bot.web.explain.pgn import play, read_study, text_of_file
from bot.web.positions import legal_steps, score_of, step_at, steps_along

Json = dict[str, Any]

LOWEST_PRIORITY = 19
LINES_SEARCH = engine.Limits(lines=3, move_time_ms=10_000, depth=40)
GRAPH_SEARCH = engine.Limits(nodes=20_000, depth=20)
SHOWN_PLIES = 14
SHOWN_TAGS = ("White", "Black", "WhiteElo", "BlackElo", "Result")
LONGEST_SHOWN_TAG = 60


class Search:
    """The best lines of one position, deepening in a thread."""

    def __init__(self, searcher: engine.Engine, board: chess.Board, rows_total: int) -> None:
        self._board = board
        self._rows_total = rows_total
        self._latest: engine.SearchResult | None = None
        self._control = engine.SearchControl()
        self._thread = threading.Thread(target=self._run, args=[searcher], daemon=True)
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

    def _run(self, searcher: engine.Engine) -> None:
        def note(result: engine.SearchResult) -> None:
            # Part of the way through a depth, the lines are out of order.
            if not self._latest or len({line.depth for line in result.lines}) == 1:
                self._latest = result

        board = self._board.copy()
        note(searcher.search(board, LINES_SEARCH, control=self._control, on_iteration=note))


class Helper:
    """Its methods raise `InputError` for a position or a game that cannot be."""

    def __init__(self, settings: EngineSettings) -> None:
        equipment = open_equipment(settings, fault=_refuse, warn=lambda *_: None)
        self._judge = equipment.make_engine(hash_mb=2, threads=1)
        self._searcher = equipment.make_engine(hash_mb=32, threads=1)
        self._search: Search | None = None

    def read(self, fen: str | None, pgn: str | None) -> Json:
        study = read_study(fen, pgn)
        start = study.board.root()
        tags = {name: study.tags.get(name.upper(), "").strip("?*") for name in SHOWN_TAGS}
        return {
            # Only castling rights written as files are sure to be read as Chess960 again.
            "fen": start.shredder_fen() if start.chess960 else start.fen(),
            "steps": [step_at(start), *steps_along(start, study.board.move_stack)],
            "tags": {name: value[:LONGEST_SHOWN_TAG] for name, value in tags.items() if value},
            "notices": study.notices,
        }

    def decode(self, file: bytes) -> Json:
        return {"text": text_of_file(file)}

    def rows(self, fen: str, moves: str) -> Json:
        board, before = _board_after(fen, moves), None
        if board.move_stack:
            last = board.pop()
            before = self._judge.explain(board, search=False)
            board.push(last)
        return {"explanation": self._explain(board, before), "legal": legal_steps(board)}

    def preview(self, fen: str, moves: str, candidates: list[str]) -> Json:
        """The explanation after each candidate move."""
        board, explanations = _board_after(fen, moves), {}
        before = self._judge.explain(board, search=False)
        for candidate in candidates:
            play(board, [candidate])
            explanations[candidate] = self._explain(board, before)
            board.pop()
        return explanations

    def score(self, fen: str, moves: str) -> Json:
        """From White's side. Where the game is over, `result` stands for it."""
        board = _board_after(fen, moves)
        if not any(board.legal_moves):
            return {"score": {"result": board.result()}}
        best = self._judge.search(board, GRAPH_SEARCH).lines[0]
        return {"score": score_of(best, board.turn == chess.WHITE)}

    def start_search(self, fen: str, moves: str) -> Json:
        self.stop_search()
        board = _board_after(fen, moves)
        if not any(board.legal_moves):
            return {"state": "over"}
        self._search = Search(self._searcher, board, self._judge.explain(board, search=False).total)
        return self.report_search()

    def report_search(self) -> Json:
        return self._search.report() if self._search else {"state": "failed"}

    def stop_search(self) -> None:
        if self._search:
            self._search.stop()
        self._search = None

    def _explain(self, board: chess.Board, before: engine.Explanation | None) -> Json:
        fields = self._judge.explain(board, search=False).as_dict(before)
        return fields | {"draw_notice": draw_notice(board)}


def _board_after(fen: str, moves: str) -> chess.Board:
    board = engine.parse_fen(fen).board
    play(board, moves.split())
    return board


def _refuse(key: tuple[str, ...], problem: str) -> None:
    raise engine.InputError(f"{'.'.join(key)}: {problem}")


def _give_way() -> None:
    os.nice(LOWEST_PRIORITY)
    # Linux may share the processor out among sessions first, each by a niceness of its own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(LOWEST_PRIORITY))


def main() -> None:
    calls, replies = sys.stdin.buffer, sys.stdout.buffer
    settings, helper = pickle.load(calls), None
    engine.explain(chess.STARTING_FEN, search=False)
    # Only now, or a busy machine would take a minute over the imports.
    _give_way()
    while True:
        method, arguments = pickle.load(calls)
        try:
            helper = helper or Helper(settings)
            reply = getattr(helper, method)(*arguments)
        except engine.InputError as error:
            reply = engine.InputError(str(error))
        pickle.dump(reply, replies)
        replies.flush()


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError):
        main()
