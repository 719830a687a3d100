"""The chance that a person of a given rating plays each legal move."""

import math
from array import array
from collections.abc import Sequence

import chess

from engine.board.encoding import PACKED_POSITION, encode_game, encode_recent_moves
from engine.human.foresight import SECOND_LOOK_NODES, candidates, foreseen_losses
from engine.human.model_file import shipped_parameters
from engine.human.scorer import SCORING_NODES, MoveScorer
from engine.human.skill import skill_at
from engine.human.technique import faces_bare_king, technique_penalties
from engine.kernel.human.architecture import MOVE_RECORD, POSITION_RECORD, RAPID_SECONDS, UNIT
from engine.kernel.human.score_columns import ROW_DEEP, ROW_LENGTH, ROW_MOVE, ROW_REPEATS
from engine.native.loader import kernel

# Driving a bare king to the edge takes a deeper search, whose nodes cost little there.
MATING_NODES = 25_000


class HumanPredictor:
    def __init__(self) -> None:
        self._parameters = shipped_parameters()
        self._scorer = MoveScorer()
        self._kernel = kernel.MovePredictor()

    def chances(self, board: chess.Board, rating: int) -> dict[int, float]:
        """Return the chance of each move, in the kernel's encoding."""
        game = encode_game(board)
        table = self._scorer.score(game, MATING_NODES if faces_bare_king(board) else SCORING_NODES)
        if not (moves := [move & 0xFFFF for move in _column(table, ROW_MOVE)]):
            return {}
        logits = self._logits(game, encode_recent_moves(board), table, rating)
        skill, scores_cp = skill_at(rating), _column(table, ROW_DEEP)
        losses = self._losses(_softmax(logits), scores_cp, looks_again=skill.foresight > 0)
        penalties = technique_penalties(board, scores_cp, _column(table, ROW_REPEATS), skill)
        corrected = [
            logit - skill.foresight * loss - penalty
            for logit, loss, penalty in zip(logits, losses, penalties, strict=True)
        ]
        return dict(zip(moves, _softmax(corrected), strict=True))

    def _logits(
        self, game: bytearray, recent: bytearray, table: "array[int]", rating: int
    ) -> list[float]:
        position = bytearray(2 * POSITION_RECORD)
        moves = bytearray(2 * MOVE_RECORD * (len(table) // ROW_LENGTH - 1))
        packed, rows = game[: PACKED_POSITION.size], memoryview(table)
        self._kernel.write_records(packed, recent, rows, rating, RAPID_SECONDS, position, moves)
        return [logit / UNIT for logit in self._kernel.logits(self._parameters, position, moves)]

    def _losses(
        self, chances: list[float], scores_cp: Sequence[int], looks_again: bool
    ) -> list[float]:
        deeper_cp = {}
        if looks_again and len(indices := candidates(chances)) > 1:
            deeper = self._scorer.deeper_scores(indices, SECOND_LOOK_NODES)
            deeper_cp = dict(zip(indices, deeper, strict=True))
        return foreseen_losses(chances, scores_cp, deeper_cp)


def _column(table: Sequence[int], column: int) -> Sequence[int]:
    """The last row, which is the null move's, is left out."""
    return table[column:-ROW_LENGTH:ROW_LENGTH]


def _softmax(logits: list[float]) -> list[float]:
    highest = max(logits)
    # The floor keeps every legal move possible, which restricted root moves rely on.
    weights = [math.exp(max(logit - highest, -100)) for logit in logits]
    total = sum(weights)
    return [weight / total for weight in weights]
