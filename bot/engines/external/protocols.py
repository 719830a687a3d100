"""python-chess's UCI and XBoard clients, with a limit on what the engine may write.

An engine's output is read on the daemon's loop, so it must cost little. Its thinking lines are
therefore kept unparsed, and only the latest are parsed, when a result is wanted. python-chess has
no public way to do that, or to send `ucinewgame` early, so this calls three private functions.
"""

import logging
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import ClassVar

import chess
import chess.engine
import structlog
from chess.engine import INFO_BASIC, INFO_PV, INFO_SCORE, InfoDict

from bot.common.text import printable
from bot.lichess.variants import VARIANTS
from bot.policy.token_bucket import TokenBucket

# python-chess warns of every line that it does not expect, and many engines write some.
chess.engine.LOGGER.setLevel(logging.CRITICAL)

STANDARD_ERROR = 2
# Each line counts once against this limit, and once more for each 200 bytes.
OUTPUT = TokenBucket(burst=20_000, interval_s=1 / 5000)
BYTES_PER_LINE = 200
LONGEST_LINE = 65_536
LOGGED_ERRORS = TokenBucket(burst=100, interval_s=0.1)
KEPT_ERRORS, LONGEST_LOGGED_LINE = 12, 400
# An XBoard engine need not know these commands, but python-chess would give up the move.
_REFUSAL_OF_AN_EXTRA = re.compile(
    r"\s*(Error|Illegal move)[^:]*:\s*"
    r"(name|rating|computer|random|post|easy|hard|otim|accepted|rejected|\?)(\s|$)"
)
_WANTED = INFO_BASIC | INFO_SCORE | INFO_PV


class Protocol(chess.engine.Protocol):
    """The owner sets the first three attributes before the process starts."""

    log: structlog.typing.FilteringBoundLogger
    on_fault: Callable[[str], object]
    on_exit: Callable[[], None]

    stop_thinking: ClassVar[str]
    stop_pondering: ClassVar[str]
    takes_root_moves: ClassVar[bool]

    def __init__(self) -> None:
        super().__init__()
        self.last_errors: deque[str] = deque(maxlen=KEPT_ERRORS)
        self.is_heard = True
        self._unfinished = {1: b"", STANDARD_ERROR: b""}
        self._output, self._logged_errors = OUTPUT, LOGGED_ERRORS
        # This has the latest thinking line of each kind since the last `go`, oldest first.
        self._thinking: dict[object, str] = {}
        # These led to the engine's answer. By the time that they are read, it may be pondering.
        self._answered: dict[object, str] = {}

    @property
    def variants(self) -> frozenset[str]:
        """The keys of the variants that the engine declares."""
        raise NotImplementedError

    @property
    def can_ponder(self) -> bool:
        return True

    def begin_game(self) -> None:
        """Call this before the last `ping` of the start, since an engine may take long over it."""

    def thinking(self, board: chess.Board, has_answered: bool) -> InfoDict:
        found: InfoDict = {}
        for line in (self._answered if has_answered else self._thinking).values():
            # A line that cannot be parsed, for whatever reason, must not cost the move.
            with suppress(Exception):
                found.update(self._parse_thinking(line, board))
        return found

    def send_line(self, line: str) -> None:
        self.log.debug("to the engine", line=line)
        if line.partition(" ")[0] == "go":
            self._thinking = {}
        super().send_line(line)

    def pipe_data_received(self, fd: int, data: bytes | str) -> None:
        assert isinstance(data, bytes)
        if not self.is_heard:
            return
        *lines, self._unfinished[fd] = (self._unfinished[fd] + data).split(b"\n")
        now = self.loop.time()
        self._output = self._output.used_at(now, len(lines) + len(data) / BYTES_PER_LINE)
        if self._output.available_at > now or len(self._unfinished[fd]) > LONGEST_LINE:
            self.on_fault("flooded its output")
            return
        for line in (line.decode(errors="replace").rstrip() for line in lines):
            if fd == STANDARD_ERROR:
                self._note_error(line)
            elif self.is_heard:
                self._hear(line)

    def process_exited(self) -> None:
        self.on_exit()

    def connection_lost(self, exc: Exception | None) -> None:
        # The owner ends the waiting itself, and python-chess would report a cancelled command.
        self.command = self.next_command = None
        super().connection_lost(exc)

    def _hear(self, line: str) -> None:
        self.log.debug("from the engine", line=line)
        if (kind := self._kind_of_thinking(line)) is not None:
            self._thinking.pop(kind, None)
            self._thinking[kind] = line
            return
        if line.split()[:1] in (["bestmove"], ["move"]):
            self._answered, self._thinking = self._thinking, {}
        try:
            super().pipe_data_received(1, f"{line}\n".encode())
        # A line that breaks the protocol can make python-chess fail in any way at all.
        except Exception:
            self.on_fault(f"broke the protocol with {line[:80]!r}")

    def _note_error(self, line: str) -> None:
        self.last_errors.append(line := printable(line.expandtabs()[:LONGEST_LOGGED_LINE]))
        if self._logged_errors.available_at <= (now := self.loop.time()):
            self._logged_errors = self._logged_errors.used_at(now)
            self.log.info("the engine says", line=line)

    def _kind_of_thinking(self, line: str) -> object:
        """Return None for any line but a thinking line."""
        raise NotImplementedError

    def _parse_thinking(self, line: str, board: chess.Board) -> InfoDict:
        raise NotImplementedError


class Uci(Protocol, chess.engine.UciProtocol):
    stop_thinking = stop_pondering = "stop"
    takes_root_moves = True

    @property
    def variants(self) -> frozenset[str]:
        option = self.options.get("UCI_Variant")
        names = (option.var if option else None) or ["chess"]
        keys = {key for key, variant in VARIANTS.items() if variant.board.uci_variant in names}
        return frozenset(keys if "UCI_Chess960" in self.options else keys - {"chess960"})

    @property
    def can_ponder(self) -> bool:
        return "Ponder" in self.options

    def begin_game(self) -> None:
        self._ucinewgame()

    def _kind_of_thinking(self, line: str) -> object:
        """An engine may give its depth, its score and its line in separate lines."""
        if not line.lstrip().startswith("info"):
            return None
        fields = line.partition(" string")[0]
        return tuple(word in fields for word in (" depth", " nodes", " score", " pv"))

    def _parse_thinking(self, line: str, board: chess.Board) -> InfoDict:
        found = chess.engine._parse_uci_info(line.lstrip().removeprefix("info"), board, _WANTED)
        return found if found.get("multipv", 1) == 1 else {}


class XBoard(Protocol, chess.engine.XBoardProtocol):
    """python-chess insists on `setboard`. An engine without it, such as Fairy-Max, gets `edit`."""

    stop_thinking, stop_pondering = "?", "easy"
    takes_root_moves = False

    def __init__(self) -> None:
        super().__init__()
        self.features["setboard"] = 1
        self._has_setboard = False

    @property
    def variants(self) -> frozenset[str]:
        names = str(self.features.get("variants", "")).split(",")
        keys = {key for key, v in VARIANTS.items() if v.board.xboard_variant in (*names, "normal")}
        return frozenset(keys if "fischerandom" in names else keys - {"chess960"})

    def send_line(self, line: str) -> None:
        command, _, fen = line.partition(" ")
        # Fairy-Max reads a command that it does not know as a move, and can crash on these.
        if command in ("name", "rating", "computer") and not self._has_setboard:
            return
        needs_edit = command == "setboard" and not self._has_setboard
        for each in _edit_commands(type(self.board)(fen, chess960=True)) if needs_edit else [line]:
            super().send_line(each)

    def _hear(self, line: str) -> None:
        self._has_setboard |= "setboard=1" in line
        if not _REFUSAL_OF_AN_EXTRA.match(line):
            super()._hear(line.replace("setboard=0", "setboard=1"))

    def _kind_of_thinking(self, line: str) -> object:
        return "post" if line.lstrip()[:1].isdigit() and _has_numbers(line.split()[:4]) else None

    def _parse_thinking(self, line: str, board: chess.Board) -> InfoDict:
        return chess.engine._parse_xboard_post(line, board, _WANTED)


def _has_numbers(words: list[str]) -> bool:
    """A thinking line begins with the depth, score, time and nodes, unlike a game's result."""
    return len(words) == 4 and all(word.lstrip("+-").isdigit() for word in words[1:])


def _edit_commands(board: chess.Board) -> Iterator[str]:
    """`edit` keeps the side to move, so Black gets the move by any move of White's before it."""
    if board.turn == chess.BLACK:
        yield "a2a3"
    yield from ("edit", "#")
    for color, ending in ((chess.WHITE, "c"), (chess.BLACK, ".")):
        for square, piece in board.piece_map(mask=board.occupied_co[color]).items():
            yield piece.symbol().upper() + chess.square_name(square)
        yield ending
