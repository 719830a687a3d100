"""Polyglot opening books, and the test that keeps a book move from drifting into a draw."""

import random
from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias

import chess
import chess.polyglot

from engine.errors import InputError, require_choice
from engine.text_files import at_home

SHIPPED_BOOK = Path(__file__).parent / "data" / "book.bin"
ENTRY_BYTES = 16
# How many entries are read to see that a file is sorted by key, as a book must be.
SAMPLED_ENTRIES = 64
# A stored move is risky after more plies than this without a capture or a pawn move.
LONGEST_QUIET_RUN = 20

Selection: TypeAlias = Literal["weighted_random", "uniform_random", "best_move"]
Normalization: TypeAlias = Literal["none", "sum", "max"]


@dataclass(frozen=True)
class BookRules:
    """How to choose among a position's moves, as lichess-bot does."""

    selection: Selection = "weighted_random"
    # Moves below this are ignored, except by `weighted_random`.
    min_weight: float = 1
    # Whether weights are taken raw, or scaled so that their sum or their greatest is 100.
    normalization: Normalization = "none"
    # In full moves.
    max_depth: int = 8

    def __post_init__(self) -> None:
        require_choice("selection", self.selection, Selection)
        require_choice("normalization", self.normalization, Normalization)


class Book:
    """A book file, by default the one that Zeitnot ships. Raises `InputError` for a bad one."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self.path = at_home(path) if path else SHIPPED_BOOK
        # Opened for each look-up, so that a book may be replaced while the bot runs.
        with self._open() as reader:
            stride = len(reader) // SAMPLED_ENTRIES + 1
            keys = [reader[index].key for index in range(0, len(reader), stride)]
        if not keys or keys != sorted(keys):
            raise InputError(f"{self.path} is not a Polyglot book")

    def _open(self) -> chess.polyglot.MemoryMappedReader:
        try:
            if self.path.stat().st_size % ENTRY_BYTES or not self.path.is_file():
                raise InputError(f"{self.path} is not a Polyglot book, or is cut short")
            return chess.polyglot.open_reader(self.path)
        except OSError as error:
            raise InputError(f"cannot read the book {self.path}: {error.strerror}") from None

    def moves(self, board: chess.Board) -> dict[chess.Move, int]:
        """The position's legal book moves, with their weights."""
        weights: Counter[chess.Move] = Counter()
        with self._open() as reader:
            for entry in reader.find_all(board, minimum_weight=0):
                weights[entry.move] += entry.weight
        return dict(weights)

    def choose(
        self, board: chess.Board, rules: BookRules | None = None, rng: random.Random | None = None
    ) -> chess.Move | None:
        """A book move, or None once the game has left the book or the move risks a draw."""
        rules = rules or BookRules()
        if len(board.move_stack) >= 2 * rules.max_depth:
            return None
        move = self._select(self.moves(board), rules, rng or random.Random())
        return None if move is None or risks_draw(board, move) else move

    @staticmethod
    def _select(
        weights: dict[chess.Move, int], rules: BookRules, rng: random.Random
    ) -> chess.Move | None:
        total, greatest = sum(weights.values()), max(weights.values(), default=0)
        if rules.selection == "weighted_random":
            return rng.choices(list(weights), list(weights.values()))[0] if total else None
        unit = {"none": 100, "sum": total, "max": greatest}[rules.normalization] or 100
        allowed = [move for move in weights if 100 * weights[move] / unit >= rules.min_weight]
        if not allowed:
            return None
        is_best = rules.selection == "best_move"
        return max(allowed, key=weights.__getitem__) if is_best else rng.choice(allowed)


def risks_draw(board: chess.Board, move: chess.Move) -> bool:
    """Whether `move` leads towards a draw by repetition or by the fifty-move rule.

    Books and stored analysis know a position, but not how it came about. Where this is true, a
    search should choose: it takes the draw only if there is nothing better.
    """
    if board.is_zeroing(move):
        return False
    after = board.copy(stack=LONGEST_QUIET_RUN)
    after.push(move)
    if after.is_checkmate():
        return False
    is_late = after.halfmove_clock > LONGEST_QUIET_RUN
    return is_late or after.is_repetition(2) or after.can_claim_threefold_repetition()
