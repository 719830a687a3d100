"""`Review`, and the steps that make one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import chess
import chess.pgn

from engine.board.pgn import MAX_PLIES
from engine.board.validation import check_position
from engine.coach import scale
from engine.coach.game_scores import GameScores, Searcher
from engine.coach.moments import key_moments, turning_point
from engine.coach.reasons import Reason, find_reason, mate_when_lost
from engine.coach.reviewed_move import ReviewedMove
from engine.errors import InputError, require_range
from engine.kernel.board.types import FIFTY_MOVES
from engine.levels import RATINGS
from engine.results import moves_to_mate, winning_chances
from engine.variants import require_standard

USUAL_RATING = 1500
# The reasons take this share of the time, after the scores.
REASONS_SHARE = 0.1
LONGEST_SHOWN_MATE = 3

OnProgress = Callable[[float], None]


@dataclass(frozen=True)
class Review:
    moves: tuple[ReviewedMove, ...]

    def accuracy(self, color: chess.Color) -> float | None:
        """Return Lichess's measure, from 0 to 100, or None if this side has made no move."""
        own = {i: move for i, move in enumerate(self.moves) if move.color == color}
        if not own:
            return None
        scores_cp = [self.moves[0].score_before_cp, *(move.score_cp for move in self.moves)]
        losses = {i: move.chances_before - move.chances_after for i, move in own.items()}
        return scale.accuracy(list(map(winning_chances, scores_cp)), losses)

    @property
    def moments(self) -> tuple[ReviewedMove, ...]:
        """The two or three moves that decided the game, if it has so many errors."""
        return key_moments(self.moves)

    @property
    def turning_point(self) -> ReviewedMove | None:
        return turning_point(self.moves)

    def as_dict(self) -> dict[str, Any]:
        """The object that `zeitnot review --json` prints, without the game's tags."""
        accuracies = {chess.COLOR_NAMES[color]: self.accuracy(color) for color in chess.COLORS}
        return {
            "accuracy": {name: value and round(value, 1) for name, value in accuracies.items()},
            "turning_point": self.turning_point and self.turning_point.ply,
            "moments": [move.ply for move in self.moments],
            "moves": [move.as_dict() for move in self.moves],
        }


def review_game(
    searcher: Searcher,
    game: chess.pgn.Game | chess.Board,
    rating: int | None = None,
    last: int | None = None,
    on_progress: OnProgress | None = None,
) -> Review:
    require_range("rating", rating, RATINGS[0], RATINGS[-1])
    require_range("last", last, 1, MAX_PLIES)
    report = on_progress or (lambda _: None)
    boards, moves = _positions(game)
    skipped = max(0, len(moves) - (last or len(moves)))
    scores = GameScores(searcher, boards[skipped:], moves[skipped:])
    for share in scores.search() if moves else ():
        report(share * (1 - REASONS_SHARE))

    tags = game.headers if isinstance(game, chess.pgn.Game) else {}
    reviewed: list[ReviewedMove] = []
    for index, board in enumerate(boards[skipped:-1]):
        move = _judged(scores, index, board, ply=skipped + index + 1)
        if move.judgement:
            reason = find_reason(
                searcher, board, scores.best[index], move.move, scores.best[index + 1]
            )
            move = _as_repeated(_with_reason(move, reason), reviewed[-2:-1])
            move = _with_people(move, searcher, rating or rating_in(tags, board.turn))
            report(1 - REASONS_SHARE * (1 - index / len(scores.best)))
        elif _walks_into_mate(move, reviewed) and (
            mate := mate_when_lost(searcher, board, move.move, scores.best[index + 1])
        ):
            move = _with_reason(move, mate)
        reviewed.append(move)
    report(1)
    return Review(tuple(replace(move, board=move.board.copy(stack=False)) for move in reviewed))


def rating_in(tags: Mapping[str, str], color: chess.Color) -> int:
    """A bot that has played at a rating is taken for a person of that rating."""
    for suffix in ("PlayedRating", "Elo"):
        text = tags.get(chess.COLOR_NAMES[color].title() + suffix, "").strip().rstrip("?")
        if text.isdecimal() and len(text) < 5 and int(text):
            return max(RATINGS[0], min(int(text), RATINGS[-1]))
    return USUAL_RATING


def _positions(game: chess.pgn.Game | chess.Board) -> tuple[list[chess.Board], list[chess.Move]]:
    if isinstance(game, chess.pgn.Game):
        if game.errors:
            raise InputError(f"the game was not read whole: {game.errors[0]}")
        board, moves = game.board(), list(game.mainline_moves())
    elif isinstance(game, chess.Board):
        board, moves = game.root(), list(game.move_stack)
    else:
        raise InputError(f"expected a chess.pgn.Game or a chess.Board, not {type(game).__name__}")
    if len(moves) > MAX_PLIES:
        raise InputError(f"the game is longer than the limit of {MAX_PLIES // 2} moves")
    require_standard(board, "reviews")
    check_position(board)
    boards = [board.copy()]
    for move in moves:
        if not board.is_legal(move):
            mover = f"{chess.COLOR_NAMES[board.turn].title()}'s move {board.fullmove_number}"
            raise InputError(f"{mover}: {move} is not a legal move in {board.fen()}")
        board.push(move)
        boards.append(board.copy(stack=FIFTY_MOVES))
    return boards, moves


def _judged(scores: GameScores, index: int, board: chess.Board, ply: int) -> ReviewedMove:
    best, played = scores.best[index], scores.played(index)
    sign = 1 if board.turn == chess.WHITE else -1
    return ReviewedMove(
        ply,
        board,
        played.moves[0],
        winning_chances(best.score_cp),
        winning_chances(played.score_cp),
        sign * best.score_cp,
        -sign * scores.best[index + 1].score_cp,
        scale.judge(best.score_cp, played.score_cp),
    )


def _walks_into_mate(move: ReviewedMove, earlier: list[ReviewedMove]) -> bool:
    """A mate is shown once, and not again at each move of it."""
    for_mover = move.score_cp if move.color == chess.WHITE else -move.score_cp
    shown = next(
        (each for each in earlier[-2::-2] if each.reason or each.chances_after > 0.1), None
    )
    is_near = -LONGEST_SHOWN_MATE <= (moves_to_mate(for_mover) or 0) < 0
    return is_near and not (shown and "mate" in shown.motifs)


def _with_reason(move: ReviewedMove, reason: Reason) -> ReviewedMove:
    return replace(
        move,
        best_line=reason.better,
        refutation=reason.refutation,
        reason=reason.text,
        cause=reason.cause,
        motifs=reason.motifs,
        missed_motifs=reason.missed_motifs,
        arrows=reason.arrows,
    )


def _as_repeated(move: ReviewedMove, earlier: list[ReviewedMove]) -> ReviewedMove:
    """Both players often overlook the same thing for several moves."""
    for last in earlier:
        if move.reason and move.cause == last.cause:
            if move.refutation[:1] == last.refutation[:1]:
                move = replace(move, reason=move.reason.replace("This allows", "This still allows"))
            if move.reason and move.best_line[:1] == last.best_line[:1]:
                move = replace(move, reason=move.reason.replace("This misses", "This again misses"))
    return move


def _with_people(move: ReviewedMove, searcher: Searcher, rating: int) -> ReviewedMove:
    chances = searcher.human_moves(move.board, rating)
    found_by, played_by = chances[move.best_line[0]], chances[move.move]
    return replace(move, rating=rating, found_by=found_by, played_by=played_by)
