"""What the chat and the Explain page ask the coach. These functions run in the worker."""

from collections.abc import Callable
from typing import Any, NamedTuple

import chess
import chess.pgn

from bot.analysis.positions import board_after, steps_along
from bot.policy import coaching
from engine import Engine, ReviewedMove
from engine.coach import advice

Json = dict[str, Any]

RATING_TAGS = ("WhiteElo", "BlackElo", "WhitePlayedRating", "BlackPlayedRating")


class Means(NamedTuple):
    engine: Engine
    on_progress: Callable[[float], None]


def why(means: Means, fen: str, moves: str) -> list[str]:
    return coaching.why(advice.last_moves_purpose(means.engine, board_after(fen, moves)))


def threat(means: Means, fen: str, moves: str) -> list[str]:
    board = board_after(fen, moves)
    return coaching.threat(board, advice.threat(means.engine, board))


def hint(means: Means, fen: str, moves: str) -> list[list[str]]:
    return coaching.hints(advice.hint(means.engine, board_after(fen, moves)))


def chat_review(
    means: Means, fen: str, moves: str, person: chess.Color, rating: int | None
) -> tuple[list[str], list[str]]:
    """Return the lines on the turning point, and those of the longer review."""
    review = means.engine.review(board_after(fen, moves), rating=rating)
    return coaching.turning_point(review, person), coaching.longer_review(review, person)


def page_review(
    means: Means, fen: str, moves: str, tags: dict[str, str], last: int | None = None
) -> Json:
    game = chess.pgn.Game.from_board(board_after(fen, moves))
    game.headers.update(
        {name: tags[name] for name in RATING_TAGS if tags.get(name, "").isdecimal()}
    )
    review = means.engine.review(game, last=last, on_progress=means.on_progress)
    return review.as_dict() | {"moves": list(map(_for_the_page, review.moves))}


def _for_the_page(move: ReviewedMove) -> Json:
    return move.as_dict() | {
        "reason": move.reason,
        "is_miss": move.is_miss,
        "people": move.people,
        "arrows": [list(map(chess.square_name, arrow)) for arrow in move.arrows],
        "best_steps": steps_along(move.board, move.best_line),
        "refutation_steps": steps_along(move.board, (move.move, *move.refutation))[1:],
    }
