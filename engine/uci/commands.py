"""Parses the arguments of `position` and `go`."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import chess

from engine.board.fen import ParsedFen, parse_fen
from engine.board.notation import UCI_MOVE, parse_move
from engine.errors import InputError
from engine.limits import MAX_DEPTH, MAX_NODES, Clock, Limits
from engine.uci.options import Settings

GO_NUMBERS = (
    "wtime",
    "btime",
    "winc",
    "binc",
    "movestogo",
    "depth",
    "nodes",
    "movetime",
    "mate",
    "perft",
)
# A script that multiplies seconds by 1000 sends a fraction, which is dropped.
NUMBER = re.compile(r"(-?[0-9]{1,24})(\.[0-9]*)?")
GO_FLAGS = ("infinite", "ponder", "searchmoves")
LONGEST_TIME_MS = 2**40
OTHER_SIDE = {"w": "b", "b": "w"}


def parse_position(words: list[str], settings: Settings) -> ParsedFen:
    cut = words.index("moves") if "moves" in words else len(words)
    if not words or words[0] not in ("startpos", "fen"):
        raise InputError("position needs `startpos` or `fen FEN`")
    parsed = parse_fen(" ".join(words[:cut]), chess960=settings.chess960, variant=settings.variant)
    for text in words[cut + 1 :]:
        parsed.board.push(parse_move(parsed.board, text))
    return parsed


@dataclass(frozen=True)
class Go:
    numbers: dict[str, int]
    flags: set[str]
    root_moves: list[chess.Move]
    # What could not be understood. The search goes on without it, as the protocol asks.
    ignored: list[str]

    @property
    def waits_to_answer(self) -> bool:
        return not self.flags.isdisjoint(("infinite", "ponder"))

    def limits(self, board: chess.Board, settings: Settings) -> Limits:
        root_moves = tuple(_in_notation_of(board, move) for move in self.root_moves)
        endless = Limits(
            root_moves=root_moves,
            lines=settings.lines,
            level=settings.level,
            rating=settings.rating if settings.limits_strength else None,
            contempt_cp=settings.contempt_cp,
        )
        if "infinite" in self.flags:
            return endless
        side = "w" if board.turn == chess.WHITE else "b"
        # If only the other side's clock is given, use it, or the search would never end.
        side = side if self.numbers.keys() & {f"{side}time", f"{side}inc"} else OTHER_SIDE[side]
        remaining_ms = self._number(f"{side}time", 0, LONGEST_TIME_MS)
        increment_ms = self._number(f"{side}inc", 0, LONGEST_TIME_MS) or 0
        moves_to_go = self._number("movestogo", 0, 1000)
        has_clock = remaining_ms is not None or f"{side}inc" in self.numbers
        clock = Clock(remaining_ms or 0, increment_ms, moves_to_go, settings.overhead_ms)
        return replace(
            endless,
            mate=self._number("mate", 1, MAX_DEPTH),
            ponder="ponder" in self.flags,
            depth=self._number("depth", 1, MAX_DEPTH),
            nodes=self._number("nodes", 1, MAX_NODES),
            move_time_ms=self._number("movetime", 0, LONGEST_TIME_MS),
            clock=clock if has_clock else None,
        )

    def _number(self, name: str, lowest: int, highest: int) -> int | None:
        """Return the number clamped into range: a GUI needs a move even on a negative clock."""
        return max(lowest, min(self.numbers[name], highest)) if name in self.numbers else None


def _in_notation_of(board: chess.Board, move: chess.Move) -> chess.Move:
    """Castling has two spellings. An illegal move stays as it is, and is never searched."""
    with suppress(InputError):
        return parse_move(board, move.uci())
    return move


def parse_go(words: list[str]) -> Go:
    go = Go({}, set(), [], [])
    name = None
    for word in words:
        if name and (number := NUMBER.fullmatch(word)):
            go.numbers[name] = int(number[1])
        elif word in GO_FLAGS:
            go.flags.add(word)
        elif "searchmoves" in go.flags and UCI_MOVE.fullmatch(word):
            go.root_moves.append(chess.Move.from_uci(word))
        elif word not in GO_NUMBERS:
            go.ignored.append(word)
        name = word if word in GO_NUMBERS else None
    return go
