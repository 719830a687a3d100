"""The chance that a person of a given rating plays each legal move."""

import math
from collections.abc import Sequence

import chess

from engine.board.encoding import PACKED_POSITION, encode_game, encode_recent_moves
from engine.human.corrections import MoveScore, corrections, faces_bare_king
from engine.human.model_file import shipped_parameters
from engine.human.scorer import SCORING_NODES, MoveScorer
from engine.kernel.human.architecture import MOVE_RECORD, POSITION_RECORD, UNIT
from engine.kernel.human.move_scores import ROW_DEEP, ROW_LENGTH, ROW_MOVE, ROW_REPEATS
from engine.kernel.human.position_inputs import RAPID_SECONDS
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
        moves = [move & 0xFFFF for move in _column(table, ROW_MOVE)]
        if not moves:
            return {}
        position_record = bytearray(2 * POSITION_RECORD)
        move_records = bytearray(2 * MOVE_RECORD * len(moves))
        self._kernel.write_records(
            game[: PACKED_POSITION.size],
            encode_recent_moves(board),
            memoryview(table),
            rating,
            RAPID_SECONDS,
            position_record,
            move_records,
        )
        logits = self._kernel.logits(self._parameters, position_record, move_records)
        scores = list(
            map(MoveScore, _column(table, ROW_DEEP), map(bool, _column(table, ROW_REPEATS)))
        )
        changes = corrections(board, scores, rating)
        corrected = [logit / UNIT + change for logit, change in zip(logits, changes, strict=True)]
        return dict(zip(moves, _softmax(corrected), strict=True))


def _column(table: Sequence[int], column: int) -> Sequence[int]:
    """The last row, which is the null move's, is left out."""
    return table[column:-ROW_LENGTH:ROW_LENGTH]


def _softmax(logits: list[float]) -> list[float]:
    highest = max(logits)
    # The floor keeps every legal move possible, which restricted root moves rely on.
    weights = [math.exp(max(logit - highest, -100)) for logit in logits]
    total = sum(weights)
    return [weight / total for weight in weights]
