"""Scores in words."""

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
