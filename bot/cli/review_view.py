"""Prints a review for a person to read."""

import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import chess
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

from bot.common.text import printable
from engine import Review, ReviewedMove
from engine.board.pgn import ReadGame

WIDEST = 100
_MOVE_NUMBER = re.compile(r"\b\d+\.(\.\.)? ")
LONGEST_NAME = 30
JUDGEMENTS = {"inaccuracy": "Inaccuracies", "mistake": "Mistakes", "blunder": "Blunders"}


@contextmanager
def progress_bar(number: int, count: int) -> Iterator[Callable[[float], None]]:
    """It shows only in a terminal, and leaves no trace."""
    title = "Reviewing" if count == 1 else f"Reviewing game {number} of {count}"
    columns = TextColumn(title), BarColumn(), TaskProgressColumn()
    console = Console(stderr=True)
    with Progress(
        *columns, console=console, transient=True, disable=not sys.stderr.isatty()
    ) as bar:
        task = bar.add_task(title, total=1)
        yield lambda share: bar.update(task, completed=share)


def player_name(read: ReadGame, color: chess.Color) -> str:
    side = chess.COLOR_NAMES[color]
    return printable(read.tags.get(side.upper(), "").strip("? ")[:LONGEST_NAME]) or side.title()


def headline(move: ReviewedMove) -> str:
    before, after = round(move.chances_before), round(move.chances_after)
    change = f"stay at {after}%" if before == after else f"go from {before}% to {after}%"
    judgement = {None: "no error", "inaccuracy": "an inaccuracy"}.get(move.judgement)
    side = chess.COLOR_NAMES[move.color].title()
    return (
        f"{move.label} is {judgement or f'a {move.judgement}'}: {side}'s winning chances {change}."
    )


def move_lines(move: ReviewedMove, indent: str = "") -> list[str]:
    """Return the reason, the two lines, and how people fare."""
    moved = move.board.copy(stack=False)
    moved.push(move.move)
    punishment = "" if move.is_miss else moved.variation_san(move.refutation)
    texts = [
        move.reason,
        punishment and punishment not in (move.reason or "") and f"Best reply: {punishment}",
        move.best and f"Better: {move.board.variation_san(move.best_line)}",
        move.people,
    ]
    return [line for text in texts if text for line in _wrapped(text, indent, indent)]


def print_report(read: ReadGame, review: Review, number: int | None) -> None:
    names = [_with_rating(read, color) for color in chess.COLORS]
    result = printable(read.tags.get("RESULT", "").strip("*")[:LONGEST_NAME])
    title = f"{'' if number is None else f'Game {number}: '}{names[0]} against {names[1]}"
    lines = [f"{title}, {result}" if result else title, "", *_table(review), ""]
    if moments := review.moments:
        lines.append("What decided the game")
    for move in moments:
        is_turning_point = len(moments) > 1 and move is review.turning_point
        text = headline(move) + " This was the turning point." * is_turning_point
        lines += ["", *_wrapped(text, "  ", "    "), *move_lines(move, "    ")]
    if others := [move for move in review.moves if move.text and move not in moments]:
        lines += ["", "Other errors" if moments else "Other remarks", ""]
        lines += (line for move in others for line in _short_entry(move))
    if not moments:
        lines.append("Neither side made an error.")
    print(*lines, "", sep="\n", flush=True)


def _with_rating(read: ReadGame, color: chess.Color) -> str:
    rating = read.tags.get(f"{chess.COLOR_NAMES[color].upper()}ELO", "")
    is_known = rating.isdecimal() and len(rating) < 5
    return player_name(read, color) + f" ({rating})" * is_known


def _table(review: Review) -> Iterator[str]:
    yield "       Accuracy  " + "  ".join(JUDGEMENTS.values())
    for color in chess.COLORS:
        accuracy = review.accuracy(color)
        judgements = [str(move.judgement) for move in review.moves if move.color == color]
        counts = (f"{judgements.count(name):>{len(title)}}" for name, title in JUDGEMENTS.items())
        percent = "-" if accuracy is None else f"{accuracy:.0f}%"
        yield f"{chess.COLOR_NAMES[color].title()}  {percent:>8}  {'  '.join(counts)}"


def _short_entry(move: ReviewedMove) -> list[str]:
    start = f"  {move.label:<15} {move.chances_before:3.0f}% to {move.chances_after:2.0f}%  "
    best = move.best and move.board.variation_san(move.best_line[:1])
    text = move.text or ""
    if best and best not in text:
        text += f" Better was {best}."
    return _wrapped(text, start, " " * len(start))


def _wrapped(text: str, first: str, later: str) -> list[str]:
    width = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)
    # A move stays with its number, and castling is not broken at its hyphens.
    joined = _MOVE_NUMBER.sub(lambda found: found[0][:-1] + "\0", text)
    lines = textwrap.wrap(
        joined,
        max(width, len(first) + 20),
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
    )
    return [line.replace("\0", " ") for line in lines]
