"""Scores in words."""

import chess

# The largest advantage, in centipawns, that each verdict covers.
VERDICTS = (
    (30, "the position is equal"),
    (90, "{} is slightly better"),
    (220, "{} is clearly better"),
)


def verdict_of(score: int) -> str:
    """For centipawns from White's side."""
    words = next((words for limit, words in VERDICTS if abs(score) <= limit), "{} is winning")
    return words.format("White" if score > 0 else "Black")


def table_score(result: int, score: int) -> int:
    """A search's score, made to agree with the tables' result for the same side."""
    least_win = VERDICTS[-1][0] + 1
    return {2: max(score, least_win), -2: min(score, -least_win)}.get(result, 0)


def table_verdict(board: chess.Board, result: int | None) -> str | None:
    """For a `SearchResult.table_result`, which is for the side to move."""
    if result is None:
        return None
    if abs(result) < 2:
        return "the position is a draw" + (" under the fifty-move rule" if result else "")
    return f"{chess.COLOR_NAMES[board.turn == (result > 0)].capitalize()} wins"
