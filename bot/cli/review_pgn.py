"""Writes a reviewed game as PGN, in the form of Lichess's own analysis."""

import re
from collections.abc import Iterator

import chess
import chess.pgn

from bot.common.text import printable
from engine import Review, ReviewedMove
from engine.board.pgn import ReadGame

RESULTS = ("1-0", "0-1", "1/2-1/2")
# An earlier analysis would contradict this one, so its scores and judgements are dropped.
_EARLIER_ANALYSIS = re.compile(
    r"\[%eval [^\]]*\]"
    r"|^\s*(\([^)]*→[^)]*\) )?"
    r"(Inaccuracy|Mistake|Blunder|Checkmate is now unavoidable|Lost forced checkmate sequence)"
    r"\. \S+ was best\."
)


def annotated(read: ReadGame, review: Review) -> str:
    """The game's own tags, clocks and comments are kept."""
    result = read.tags["RESULT"] if read.tags.get("RESULT") in RESULTS else "*"
    exporter = chess.pgn.StringExporter(columns=None)
    tags = (
        dict(chess.pgn.Headers()) | read.written_tags | {"Result": result, "Annotator": "Zeitnot"}
    )
    for name, value in tags.items():
        exporter.visit_header(name, printable(value))
    words = [*_own_comments(read, 0, None)]
    for move in review.moves:
        words += _annotated_move(move, list(_own_comments(read, move.ply, move.reason)))
    return f"{exporter.result()}\n\n{' '.join([*words, result])}\n"


def _own_comments(read: ReadGame, ply: int, reason: str | None) -> Iterator[str]:
    """A game that has been reviewed before has the same reason in a comment already."""
    for comment in read.source.comments.get(ply, ()):
        own = _EARLIER_ANALYSIS.sub("", " ".join(comment.split())).replace(reason or "", "")
        if words := own.replace("}", "").split():
            yield f"{{ {printable(' '.join(words))} }}"


def _annotated_move(move: ReviewedMove, comments: list[str]) -> Iterator[str]:
    yield move.label
    if move.judgement:
        before = _score_text(move.score_before_cp, move.mate_in_before)
        after = _score_text(move.score_cp, move.mate_in)
        change = f"({before} → {after})"
        judgement = f"{change} {move.judgement.title()}. {move.best} was best."
        yield f"{{ {' '.join(filter(None, (judgement, move.reason)))} }}"
    elif move.reason:
        yield f"{{ {move.reason} }}"
    if (mate_in := move.mate_in) != 0:
        score = f"[%eval {f'#{mate_in}' if mate_in else f'{move.score_cp / 100:.2f}'}]"
        has_commands = bool(comments) and comments[0].startswith("{ [%")
        yield f"{{ {score} {comments.pop(0)[2:]}" if has_commands else f"{{ {score} }}"
    yield from comments
    if move.judgement:
        yield f"({move.board.variation_san(move.best_line)})"


def _score_text(score_cp: int, mate_in: int | None) -> str:
    return f"{score_cp / 100:.2f}" if mate_in is None else f"Mate in {abs(mate_in)}"
