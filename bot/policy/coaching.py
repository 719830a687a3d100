"""The coach's words in the chat. Each function returns lines that fit it."""

import re
import textwrap
from collections import Counter

import chess

from bot.lichess.limits import MAX_CHAT_CHARACTERS
from engine import Review, ReviewedMove
from engine.coach.advice import Hint, Purpose

TURNING_POINT_LINES = 2
MOST_REVIEWED_MOVES = 3
MORE = "Say !review for more."

_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z][a-z]* [a-z])")
_MOVE_NUMBER = re.compile(r"(?<=\d\.) |(?<=\d\.\.\.) ")
_PLURALS = {"blunder": "blunders", "mistake": "mistakes", "inaccuracy": "inaccuracies"}


def why(purpose: Purpose) -> list[str]:
    if purpose.judgement in ("mistake", "blunder"):
        admission = f"But it is a {purpose.judgement}: look for the reason, or say !hint."
        return _lines(purpose.text, admission)
    return _lines(purpose.text, f"I think that {purpose.verdict}.")


def threat(board: chess.Board, threatened: str | None) -> list[str]:
    if board.is_check():
        return ["That is check, which must be answered first."]
    return _lines(f"I threaten {threatened}." if threatened else "I have no direct threat.")


def hints(hint: Hint | None) -> list[list[str]]:
    """Return the answer to the first `!hint`, and then the answer to the next."""
    if not hint:
        return [["There is no move to make."]]
    first = f"Look at {hint.piece}. Say !hint again for the move."
    return [[first], _lines(f"Play {hint.purpose.label}.", hint.purpose.text)]


def turning_point(review: Review, person: chess.Color) -> list[str]:
    if not (move := review.turning_point):
        return _lines("I found no clear error in this game.", _accuracy(review, person))
    opening = f"The turning point was {'your' if move.color == person else 'my'} {move.label}"
    better = _better(move)
    # What does not fit in two lines is left to the longer review.
    for parts in ((move.reason, better), (move.reason,), (better,)):
        if len(lines := _lines(opening, *parts, MORE)) <= TURNING_POINT_LINES:
            return lines
    return _lines(opening, MORE)


def longer_review(review: Review, person: chess.Color) -> list[str]:
    """It dwells on the person's own errors, the decisive ones first."""
    errors = [move for move in review.moves if move.color == person and move.judgement]
    counts = Counter(str(move.judgement) for move in errors)
    tally = [
        f"{n} {name if n == 1 else _PLURALS[name]}" for name in _PLURALS if (n := counts[name])
    ]
    lines = _lines(_accuracy(review, person), f"You made {', '.join(tally) or 'no clear error'}.")
    decisive = {move.ply for move in review.moments}
    errors.sort(
        key=lambda move: (move.ply not in decisive, move.chances_after - move.chances_before)
    )
    for move in sorted(errors[:MOST_REVIEWED_MOVES], key=lambda move: move.ply):
        change = f"from {move.chances_before:.0f}% to {move.chances_after:.0f}%"
        opening = f"Your {move.label} took your chances {change}."
        lines += _lines(opening, move.reason, _better(move), move.people)
    return lines


def _accuracy(review: Review, person: chess.Color) -> str:
    yours, mine = (review.accuracy(color) or 0 for color in (person, not person))
    return f"Your accuracy was {yours:.0f}%, and mine {mine:.0f}%."


def _better(move: ReviewedMove) -> str | None:
    if not move.reason:
        return move.text
    return None if move.is_miss else f"Better was {move.board.variation_san(move.best_line[:1])}."


def _lines(*texts: str | None) -> list[str]:
    """A line ends between sentences where it can. Move numbers lose their space, to save room."""
    lines: list[str] = []
    for text in filter(None, texts):
        for sentence in _SENTENCE_END.split(_MOVE_NUMBER.sub("", text)):
            if lines and len(lines[-1]) + len(sentence) < MAX_CHAT_CHARACTERS:
                lines[-1] += f" {sentence}"
            else:
                lines += textwrap.wrap(sentence, MAX_CHAT_CHARACTERS, break_on_hyphens=False)
    return lines
