"""Sums up the reviews of many games: what goes wrong most often."""

from collections import Counter
from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

import chess

from bot.cli.review_view import player_name
from bot.common.text import printable
from engine import Review
from engine.board.pgn import ReadGame

MOST_CAUSES = 8
LAST_OPENING_MOVE = 12
# An ending has at most so many pieces besides the kings and pawns.
ENDGAME_PIECES = 6


class Error(NamedTuple):
    cause: str | None
    phase: str
    example: str
    loss: float


class Side(NamedTuple):
    """One player's part in one game."""

    name: str
    accuracy: float | None
    errors: list[Error]


class Habits:
    def __init__(self) -> None:
        self._games: list[list[Side]] = []

    def add(self, read: ReadGame, review: Review, number: int) -> None:
        self._games.append([_side(read, review, color, number) for color in chess.COLORS])

    def lines(self, player: str | None) -> Iterator[str]:
        """Without a name, this is about whoever plays in most of the games, or else everybody."""
        name = player or self._regular()
        every = [side for game in self._games for side in game]
        sides = [side for side in every if not name or side.name.casefold() == name.casefold()]
        if not sides:
            yield printable(f"{player} plays in none of these games.") if player else ""
            return
        errors = [error for side in sides for error in side.errors]
        games = len(sides) if name else len(self._games)
        whose = f"for {sides[0].name}" if name else "for either side"
        yield f"What goes wrong most often {whose}, in {games} game{'s' * (games != 1)}"
        yield ""
        if accuracies := [side.accuracy for side in sides if side.accuracy is not None]:
            yield f"  Accuracy: {mean(accuracies):.0f}% on average"
        phases = Counter(error.phase for error in errors).most_common()
        where = ", ".join(f"{count} in the {phase}" for phase, count in phases)
        yield f"  Mistakes and blunders: {len(errors)}" + f" ({where})" * bool(errors)
        yield from _causes(errors)

    def _regular(self) -> str | None:
        named = (side.name for game in self._games for side in game)
        names = Counter(name for name in named if name not in ("White", "Black")).most_common(2)
        (name, games), (_, rivals_games), *_ = *names, ("", 0), ("", 0)
        return name if games > max(rivals_games, len(self._games) / 2) else None


def _side(read: ReadGame, review: Review, color: chess.Color, number: int) -> Side:
    errors = [
        Error(
            move.cause,
            _phase(move.board),
            f"{move.label} in game {number}",
            move.chances_before - move.chances_after,
        )
        for move in review.moves
        if move.color == color and move.judgement in ("mistake", "blunder")
    ]
    return Side(player_name(read, color), review.accuracy(color), errors)


def _phase(board: chess.Board) -> str:
    if (board.occupied & ~board.pawns & ~board.kings).bit_count() <= ENDGAME_PIECES:
        return "endgame"
    return "opening" if board.fullmove_number <= LAST_OPENING_MOVE else "middlegame"


def _causes(errors: list[Error]) -> Iterator[str]:
    counts = Counter(error.cause for error in errors if error.cause).most_common(MOST_CAUSES)
    yield from [""] * bool(counts)
    for cause, count in counts:
        worst = max((error for error in errors if error.cause == cause), key=lambda e: e.loss)
        yield f"  {count:>4}  {cause.capitalize():<32} The worst: {worst.example}"
    if unexplained := sum(not error.cause for error in errors):
        yield f"  {unexplained:>4}  With no one reason that the review can name"
