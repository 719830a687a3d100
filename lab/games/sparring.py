"""Fast games at a fixed number of nodes, inside one process."""

from dataclasses import dataclass
from typing import NamedTuple

import chess

from engine import Engine, Limits, parse_fen
from engine.eval.selection import Evaluation
from lab.games.adjudication import EARLY, Adjudication
from lab.games.players import Game

HASH_MB = 2


@dataclass(frozen=True)
class SparringJob:
    evaluation: Evaluation
    first: dict[str, int]
    second: dict[str, int]
    nodes: int
    openings: list[str]


class SparringGame(NamedTuple):
    board: chess.Board
    # The score of each search, from White's side. If it was adjudicated, the last has no move.
    white_scores: list[int]
    winner: chess.Color | None


def engine_with(evaluation: Evaluation, margins: dict[str, int]) -> Engine:
    engine = Engine(HASH_MB, evaluation=evaluation)
    engine.margins = margins
    return engine


def play_sparring_game(
    by_colour: dict[chess.Color, Engine], opening: str, limits: Limits, adjudication: Adjudication
) -> SparringGame:
    for engine in by_colour.values():
        engine.new_game()
    game = Game(parse_fen(opening).board)
    white_scores: list[int] = []
    while not (outcome := game.outcome()):
        result = by_colour[game.board.turn].search(game.board, limits)
        white_scores.append(result.score_cp if game.board.turn == chess.WHITE else -result.score_cp)
        if game_result := adjudication.result_of(white_scores):
            return SparringGame(game.board, white_scores, game_result.winner)
        game.play(result.move)
    return SparringGame(game.board, white_scores, outcome.winner)


def spar(job: SparringJob) -> tuple[SparringJob, list[float]]:
    """Play each opening with both colours, and return the first side's share of each pair."""
    first, second = engine_with(job.evaluation, job.first), engine_with(job.evaluation, job.second)
    limits = Limits(nodes=job.nodes)

    def points(opening: str, colour: chess.Color) -> float:
        game = play_sparring_game({colour: first, not colour: second}, opening, limits, EARLY)
        return 0.5 if game.winner is None else float(game.winner == colour)

    return job, [(points(fen, chess.WHITE) + points(fen, chess.BLACK)) / 2 for fen in job.openings]
