"""Weaker levels, which err as people do: they look less far, and misjudge what they see."""

from typing import NamedTuple

from engine.kernel.board.types import MAX_PLY


class Level(NamedTuple):
    # The plies that it sees at all, exchanges included.
    horizon: int
    nodes: int | None
    # The most by which it misjudges a position. Its likes and dislikes last for the game.
    misjudgement_cp: int


LEVELS = {
    1: Level(horizon=2, nodes=200, misjudgement_cp=600),
    2: Level(horizon=2, nodes=300, misjudgement_cp=300),
    3: Level(horizon=3, nodes=400, misjudgement_cp=260),
    4: Level(horizon=4, nodes=600, misjudgement_cp=220),
    5: Level(horizon=6, nodes=900, misjudgement_cp=180),
    6: Level(horizon=8, nodes=1500, misjudgement_cp=130),
    7: Level(horizon=12, nodes=3000, misjudgement_cp=90),
    8: Level(horizon=20, nodes=7000, misjudgement_cp=50),
    9: Level(horizon=40, nodes=20_000, misjudgement_cp=20),
    10: Level(horizon=MAX_PLY, nodes=None, misjudgement_cp=0),
}
FULL_STRENGTH = max(LEVELS)
