"""The evaluation's weights, read from the package's data."""

import tomllib
from functools import cache
from pathlib import Path

import chess

SHIPPED = Path(__file__).parent / "data" / "weights.toml"


@cache
def shipped_weights() -> tuple[list[int], list[int]]:
    """The middlegame and the endgame value of each kind on each square, from White's side."""
    data = tomllib.loads(SHIPPED.read_text())

    def table(phase: str) -> list[int]:
        return [
            piece["value"] + piece["by_file"][square % 8] + piece["by_rank"][square // 8]
            for piece in (data[chess.piece_name(kind)][phase] for kind in chess.PIECE_TYPES)
            for square in chess.SQUARES
        ]

    return table("middlegame"), table("endgame")
