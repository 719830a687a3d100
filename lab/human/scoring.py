"""Scores every legal move in people's games. This is the slow step, so its results are stored."""

import io
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from engine.board.encoding import PACKED_POSITION, decode_move, encode_game, encode_recent_moves
from engine.human.scorer import MoveScorer
from engine.kernel.human.recent_moves import RECENT_FIELDS, RECENT_MOVES
from engine.kernel.human.score_columns import ROW_LENGTH, ROW_MOVE
from lab.errors import LabError
from lab.human.games import HumanGame
from lab.jobs.folders import write_atomically

GAMES_PER_FILE = 250
POSITION = np.dtype(
    [
        ("packed", np.uint8, PACKED_POSITION.size),
        ("recent", np.uint8, RECENT_MOVES * RECENT_FIELDS),
        ("rating", np.int16),
        ("ply", np.int16),
        ("move_count", np.int16),
        # The index of the move that the person played.
        ("played", np.int16),
        ("estimated_seconds", np.int32),
    ]
)


class ScoredPositions(NamedTuple):
    positions: NDArray[np.void]
    # The positions' tables of scores, one after another. Each has `move_count + 1` rows.
    rows: NDArray[np.int16]


@dataclass(frozen=True)
class ScoringJob:
    path: Path
    games: list[HumanGame]


def scoring_jobs(folder: Path, name: str, games: list[HumanGame]) -> Iterator[ScoringJob]:
    for number, start in enumerate(range(0, len(games), GAMES_PER_FILE)):
        yield ScoringJob(folder / f"{name}-{number:04}.npz", games[start : start + GAMES_PER_FILE])


def score_games(job: ScoringJob) -> None:
    scorer = MoveScorer()
    positions, rows = [], array("h")
    for game in job.games:
        for board, move in game.positions():
            packed = encode_game(board)
            table = scorer.score(packed)
            moves = [decode_move(code, False) for code in table[ROW_MOVE:-ROW_LENGTH:ROW_LENGTH]]
            if len(moves) > 1:
                rows += table
                positions.append(
                    (
                        packed[: PACKED_POSITION.size],
                        encode_recent_moves(board),
                        game.ratings[board.turn],
                        board.ply(),
                        len(moves),
                        moves.index(move),
                        game.estimated_seconds,
                    )
                )
    content = io.BytesIO()
    table_rows = np.array(rows, np.int16).reshape(-1, ROW_LENGTH)
    np.savez(content, positions=np.array(positions, POSITION), rows=table_rows)
    write_atomically(job.path, content.getvalue())


def read_scored(path: Path) -> ScoredPositions:
    try:
        with np.load(path) as stored:
            return ScoredPositions(stored["positions"], stored["rows"])
    except (OSError, EOFError, ValueError, KeyError, BadZipFile):
        raise LabError(f"{path} is damaged: delete it, and it is made again") from None
