"""The chances of a win, a draw and a loss, from a score of standard chess.

`python -m lab.wdl` fits the model to the engine's games against itself.
"""

import math
from typing import NamedTuple

import chess

from engine.kernel.board.types import is_mate

# By piece type, in pawns.
MATERIAL_VALUES = (0, 1, 3, 3, 5, 9, 0)
# The games have too few positions outside this range of material to fit.
LEAST_MATERIAL, MOST_MATERIAL = 14, 78
MIDDLEGAME_MATERIAL = 58


class WdlModel(NamedTuple):
    """The chance of a win is `sigmoid((score - half_win) / spread)`, and a loss mirrors it.

    Both numbers are in centipawns for a middlegame, and change by their slope for each pawn of
    material more on the board.
    """

    half_win: float
    half_win_slope: float
    spread: float
    spread_slope: float


SHIPPED_MODEL = WdlModel(half_win=100, half_win_slope=-0.8, spread=63.55, spread_slope=0.61)


def material_of(board: chess.Board) -> int:
    """Return both sides' material in pawns, within the range that the model covers."""
    total = sum(MATERIAL_VALUES[piece.piece_type] for piece in board.piece_map().values())
    return max(LEAST_MATERIAL, min(total, MOST_MATERIAL))


def wdl_per_mille(score_cp: int, material: int) -> tuple[int, int, int]:
    """Return the chances of the side that the score is for. They add up to 1,000."""
    if is_mate(score_cp):
        return (1000, 0, 0) if score_cp > 0 else (0, 0, 1000)
    model, extra = SHIPPED_MODEL, material - MIDDLEGAME_MATERIAL
    half_win = model.half_win + model.half_win_slope * extra
    spread = model.spread + model.spread_slope * extra
    wins, losses = (
        round(500 * (1 + math.tanh((lead - half_win) / (2 * spread))))
        for lead in (score_cp, -score_cp)
    )
    return wins, 1000 - wins - losses, losses
