"""Runs a file's `choose_move` as a UCI engine: `python python_host.py FILE [ARGUMENT...]`.

It imports nothing of Zeitnot, since `interpreter` may name a Python that has only python-chess.
"""

import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.machinery import SourceFileLoader
from itertools import pairwise
from pathlib import Path
from types import ModuleType

import chess
import chess.engine
import chess.variant

FUNCTION = "choose_move"
USUAL_RULES = ("standard", "chess960", "fromPosition")


@dataclass(repr=False)
class Limits(chess.engine.Limit):
    """`time` is always set. `root_moves` has the moves to choose from, usually all legal ones."""

    root_moves: tuple[chess.Move, ...] = ()


class Host:
    def __init__(self, module: ModuleType, file: Path) -> None:
        if not callable(function := getattr(module, FUNCTION, None)):
            sys.exit(f"{file.name} has no function {FUNCTION}(board, limits)")
        self._choose: Callable[[chess.Board, Limits], object] = function
        self._name = file.name
        self._variants = list(getattr(module, "VARIANTS", USUAL_RULES))
        keys = ("standard" if key in USUAL_RULES else key for key in self._variants)
        kinds = map(chess.variant.find_variant, keys)
        self._uci_variants = list(dict.fromkeys(str(kind.uci_variant) for kind in kinds))
        self._options = {"UCI_Variant": self._uci_variants[0], "UCI_Chess960": "false"}
        self._board = chess.Board()
        self._position: list[str] = []

    def answer(self, words: list[str]) -> Iterator[str]:
        match words:
            case ["uci"]:
                yield from (f"id name {self._name}", *self._declared_options(), "uciok")
            case ["isready"]:
                yield "readyok"
            case ["setoption", "name", name, "value", value]:
                self._options[name] = value
            case ["position", *position]:
                self._set_position(position)
            case ["go", *limits]:
                yield from self._go(limits)
            case ["quit"]:
                sys.exit()

    def _declared_options(self) -> Iterator[str]:
        choices = "".join(f" var {name}" for name in self._uci_variants)
        yield f"option name UCI_Variant type combo default {self._uci_variants[0]}{choices}"
        if "chess960" in self._variants:
            yield "option name UCI_Chess960 type check default false"

    def _set_position(self, words: list[str]) -> None:
        """The whole game comes with each move, and only the new moves are made."""
        known = len(self._position)
        if "moves" not in self._position or words[:known] != self._position:
            known = words.index("moves") + 1 if "moves" in words else len(words)
            kind = chess.variant.find_variant(self._options["UCI_Variant"])
            fen = " ".join(words[1:known]).removesuffix("moves") or kind.starting_fen
            self._board = kind(fen, chess960=self._options["UCI_Chess960"] == "true")
        for uci in words[known:]:
            self._board.push_uci(uci)
        self._position = words

    def _go(self, words: list[str]) -> Iterator[str]:
        answer = self._choose(self._board.copy(), _limits(self._board, words))
        move, score = answer if isinstance(answer, tuple) else (answer, None)
        if isinstance(move, str):
            move = self._board.parse_san(move)
        if not isinstance(move, chess.Move):
            raise TypeError(f"{FUNCTION} must return a chess.Move, not {move!r}")
        if score is not None:
            yield f"info score cp {round(max(-1e6, min(score, 1e6)))} pv {move}"
        yield f"bestmove {move}"


def _limits(board: chess.Board, words: list[str]) -> Limits:
    numbers = {name: int(value) for name, value in pairwise(words) if value.isdigit()}
    seconds = {name: number / 1000 for name, number in numbers.items()}
    side, times = "w" if board.turn == chess.WHITE else "b", []
    if clock := seconds.get(f"{side}time"):
        times.append(min(clock / 40 + seconds.get(f"{side}inc", 0) / 2, clock / 8))
    if "movetime" in seconds:
        times.append(seconds["movetime"])
    listed = words[words.index("searchmoves") + 1 :] if "searchmoves" in words else []
    return Limits(
        time=min(times),
        depth=numbers.get("depth"),
        nodes=numbers.get("nodes"),
        white_clock=seconds.get("wtime"),
        black_clock=seconds.get("btime"),
        white_inc=seconds.get("winc"),
        black_inc=seconds.get("binc"),
        root_moves=tuple(map(board.parse_uci, listed) if listed else board.legal_moves),
    )


def main() -> None:
    # The protocol gets descriptors of its own, so that the file's `print` goes to the log.
    commands, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    del sys.argv[0]
    file = Path(sys.argv[0])
    sys.path[0] = str(file.parent)
    module = sys.modules["__engine__"] = ModuleType("__engine__")
    module.__file__ = str(file)
    SourceFileLoader(module.__name__, str(file)).exec_module(module)
    host = Host(module, file)
    for line in commands:
        answers.writelines(f"{answer}\n" for answer in host.answer(line.split()))
        answers.flush()


if __name__ == "__main__":
    main()
