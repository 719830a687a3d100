"""Fast games between two sets of search margins, inside one process."""

from dataclasses import dataclass

import chess

from engine import Engine, Limits, parse_fen
from engine.eval.selection import Evaluation
from lab.games.pairs import adjudicate
from lab.games.players import Game


@dataclass(frozen=True)
class SparringJob:
    evaluation: Evaluation
    first: dict[str, int]
    second: dict[str, int]
    nodes: int
    openings: list[str]


def engine_with(evaluation: Evaluation, margins: dict[str, int]) -> Engine:
    engine = Engine(hash_mb=2, evaluation=evaluation)
    engine.margins = margins
    return engine


def winner_of(
    by_colour: dict[chess.Color, Engine], opening: str, limits: Limits
) -> chess.Color | None:
    for engine in by_colour.values():
        engine.new_game()
    game = Game(parse_fen(opening).board)
    white_scores = []
    while not (outcome := game.outcome()):
        result = by_colour[game.board.turn].search(game.board, limits)
        white_scores.append(result.score_cp if game.board.turn == chess.WHITE else -result.score_cp)
        if game_result := adjudicate(white_scores):
            return game_result.winner
        game.play(result.move)
    return outcome.winner


def spar(job: SparringJob) -> tuple[SparringJob, list[float]]:
    """Play each opening with both colours, and return the first side's share of each pair."""
    first, second = engine_with(job.evaluation, job.first), engine_with(job.evaluation, job.second)
    limits = Limits(nodes=job.nodes)

    def points(opening: str, colour: chess.Color) -> float:
        winner = winner_of({colour: first, not colour: second}, opening, limits)
        return 0.5 if winner is None else float(winner == colour)

    return job, [(points(fen, chess.WHITE) + points(fen, chess.BLACK)) / 2 for fen in job.openings]
