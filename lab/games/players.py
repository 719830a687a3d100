"""UCI engines as child processes.

python-chess has a UCI client, but in a fast match its cost for each move would land on the engines'
clocks.
"""

import os
import select
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from typing import Self

import chess

from lab.errors import LabError
from lab.games.revisions import command_at

MATE_SCORE = 32_000
START_UP_TIMEOUT_S = 120.0
DEBIAN_GAMES_FOLDER = "/usr/games"

NAMED_PLAYERS = {
    "zeitnot": f"{shlex.quote(sys.executable)} -m engine.uci",
    "stockfish-classical": "stockfish,Use NNUE=false",
    "ethereal": "ethereal-chess",
    "glaurung": "glaurung,OwnBook=false",
}


class PlayerError(LabError):
    """The engine died, or did not answer in time."""


@dataclass(frozen=True)
class Player:
    """How to start an engine."""

    name: str
    command: tuple[str, ...]
    options: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `COMMAND[,OPTION=VALUE...]`, where the command may be one of `NAMED_PLAYERS`."""
        head, *settings = text.split(",")
        if head.startswith("zeitnot@"):
            head = command_at(head.removeprefix("zeitnot@"))
        command, *presets = NAMED_PLAYERS.get(head.strip(), head).split(",")
        try:
            program, *arguments = shlex.split(command) or [""]
        except ValueError as error:
            raise LabError(f"cannot read the command {command!r}: {error}") from None
        search_path = os.pathsep.join([*os.get_exec_path(), DEBIAN_GAMES_FOLDER])
        found = shutil.which(program, path=search_path)
        if found is None:
            raise LabError(f"no program called {program!r}: install it, or give its full path")
        options = {"Threads": "1", "Hash": "32"}
        for setting in presets + settings:
            name, equals, value = setting.partition("=")
            if not equals:
                raise LabError(f"write the option {setting!r} in {text!r} as NAME=VALUE")
            options[name.strip()] = value.strip()
        return cls(text, (found, *arguments), options)


@dataclass(frozen=True)
class Reply:
    """An engine's answer to `go`."""

    move: str
    last_info: list[str]
    elapsed_s: float

    def number(self, name: str) -> int | None:
        """A whole-number field of the last scored `info` line, such as `depth` or `nodes`."""
        if name not in self.last_info:
            return None
        return int(self.last_info[self.last_info.index(name) + 1])

    @property
    def score(self) -> int | None:
        """Centipawns for the side to move; a mate counts as `MATE_SCORE` less its moves."""
        mate = self.number("mate")
        if mate is None:
            return self.number("cp")
        return MATE_SCORE - mate if mate > 0 else -MATE_SCORE - mate


class RunningPlayer:
    """A started engine. Use it in a `with` block, which ends the process."""

    def __init__(self, player: Player, *, chess960: bool = False, variant: str = "chess") -> None:
        self.name = player.name
        self.process = subprocess.Popen(
            player.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
        )
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        self._input = self.process.stdin.fileno()
        self._output = self.process.stdout.fileno()
        rules = {"UCI_Chess960": "true"} if chess960 else {}
        if variant != "chess":
            rules["UCI_Variant"] = variant
        try:
            self._introduce(player.options | rules)
        except BaseException:
            self.close()
            raise

    def _introduce(self, options: dict[str, str]) -> None:
        greeting = "\n".join(self.ask("uci", "uciok")).lower()
        for name, value in options.items():
            if f"option name {name.lower()} type" in greeting:
                self.send(f"setoption name {name} value {value}")
            elif (name, value) != ("Threads", "1"):
                raise LabError(f"{self.name} has no option called {name!r}")
        for line in self.ask("ucinewgame\nisready", "readyok"):
            if line.lower().startswith("info string error"):
                raise LabError(f"{self.name}: {line.removeprefix('info string ')}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self.process:
            self.process.kill()

    def send(self, commands: str) -> None:
        try:
            os.write(self._input, commands.encode() + b"\n")
        except BrokenPipeError:
            raise PlayerError(f"{self.name} died") from None

    def ask(self, commands: str, answer: str, timeout_s: float = START_UP_TIMEOUT_S) -> list[str]:
        """Send `commands`, and return what is printed until a line starts with `answer`."""
        self.send(commands)
        deadline = time.monotonic() + timeout_s
        marker = b"\n" + answer.encode()
        received = b"\n"
        while not (received.endswith(b"\n") and marker in received):
            if not select.select([self._output], [], [], max(deadline - time.monotonic(), 0))[0]:
                raise PlayerError(f"{self.name} sent no {answer!r} within {timeout_s:.1f} s")
            chunk = os.read(self._output, 65536)
            if not chunk:
                raise PlayerError(f"{self.name} died")
            received += chunk
        return received.decode(errors="replace").strip().splitlines()

    def new_game(self) -> None:
        self.ask("ucinewgame\nisready", "readyok")

    def go(self, position: str, limits: str, timeout_s: float = 600.0) -> Reply:
        """Search the `position` command's position within UCI `limits`, such as `depth 5`."""
        started = time.perf_counter()
        lines = self.ask(f"{position}\ngo {limits}", "bestmove", timeout_s)
        elapsed_s = time.perf_counter() - started
        best = next(line for line in reversed(lines) if line.startswith("bestmove"))
        info = next((line for line in reversed(lines) if " score " in line), "")
        return Reply([*best.split(), ""][1], info.split(), elapsed_s)


class Game:
    """A board, and the shortest `position` command that lets an engine see its repetitions."""

    def __init__(self, board: chess.Board) -> None:
        self.board = board
        self.position = f"position fen {board.fen()}"

    def play(self, move: chess.Move) -> None:
        self.board.push(move)
        if self.board.halfmove_clock == 0 and self.board.uci_variant != "crazyhouse":
            self.position = f"position fen {self.board.fen()}"
        else:
            self.position += f" {move}" if " moves " in self.position else f" moves {move}"

    def outcome(self) -> chess.Outcome | None:
        """The end of the game, with the draws that Lichess claims for a bot."""
        board = self.board
        if outcome := board.outcome():
            return outcome
        if board.is_fifty_moves():
            return chess.Outcome(chess.Termination.FIFTY_MOVES, None)
        can_repeat = board.halfmove_clock >= 8 or board.uci_variant == "crazyhouse"
        if can_repeat and board.is_repetition():
            return chess.Outcome(chess.Termination.THREEFOLD_REPETITION, None)
        return None
