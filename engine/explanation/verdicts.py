"""Scores in words."""

import chess

# The largest advantage, in centipawns, that each verdict covers.
VERDICTS = (
    (30, "the position is equal"),
    (90, "{} is slightly better"),
    (220, "{} is clearly better"),
)


def verdict_of(score: int) -> str:
    """Describe a score, which is in centipawns from White's side."""
    words = next((words for limit, words in VERDICTS if abs(score) <= limit), "{} is winning")
    return words.format("White" if score > 0 else "Black")


def clamp_to_wdl(wdl: int, score: int) -> int:
    """Return the score nearest to `score` whose verdict agrees with the same side's WDL."""
    least_win = VERDICTS[-1][0] + 1
    return {2: max(score, least_win), -2: min(score, -least_win)}.get(wdl, 0)


def tablebase_verdict(board: chess.Board, wdl: int | None) -> str | None:
    """Describe a WDL value, which is for the side to move."""
    if wdl is None:
        return None
    if abs(wdl) < 2:
        return "the position is a draw" + (" under the fifty-move rule" if wdl else "")
    return f"{chess.COLOR_NAMES[board.turn == (wdl > 0)].capitalize()} wins"
