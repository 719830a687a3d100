"""Ends a game once both engines have agreed on its result for some time."""

from typing import NamedTuple

import chess


class GameResult(NamedTuple):
    winner: chess.Color | None
    reason: str
    # Lost on time, by a crash or by an illegal move.
    is_forfeit: bool = False


class Adjudication(NamedTuple):
    won_score: int
    won_plies: int
    drawn_score: int
    drawn_plies: int
    drawn_after_plies: int

    def result_of(self, white_scores: list[int]) -> GameResult | None:
        if len(white_scores) >= self.won_plies:
            if min(white_scores[-self.won_plies :]) >= self.won_score:
                return GameResult(chess.WHITE, "adjudication")
            if max(white_scores[-self.won_plies :]) <= -self.won_score:
                return GameResult(chess.BLACK, "adjudication")
        is_level = max(map(abs, white_scores[-self.drawn_plies :])) <= self.drawn_score
        if is_level and len(white_scores) >= self.drawn_after_plies:
            return GameResult(None, "adjudication")
        return None


CAUTIOUS = Adjudication(1000, won_plies=6, drawn_score=10, drawn_plies=16, drawn_after_plies=70)
# Tuning needs many games more than it needs every result to be right.
EARLY = Adjudication(400, won_plies=4, drawn_score=10, drawn_plies=10, drawn_after_plies=50)
