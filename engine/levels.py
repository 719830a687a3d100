"""The weaker levels, which search fewer plies and nodes, and add noise to the evaluation."""

from typing import NamedTuple

from engine.kernel.board.types import MAX_PLY


class Level(NamedTuple):
    # No line is searched beyond this ply, even in the quiescence search.
    max_ply: int
    nodes: int | None
    # The most noise added to an evaluation. A position's noise stays the same for a whole game.
    eval_noise_cp: int


LEVELS = {
    1: Level(max_ply=2, nodes=200, eval_noise_cp=600),
    2: Level(max_ply=2, nodes=300, eval_noise_cp=300),
    3: Level(max_ply=3, nodes=400, eval_noise_cp=260),
    4: Level(max_ply=4, nodes=600, eval_noise_cp=220),
    5: Level(max_ply=6, nodes=900, eval_noise_cp=180),
    6: Level(max_ply=8, nodes=1500, eval_noise_cp=130),
    7: Level(max_ply=12, nodes=3000, eval_noise_cp=90),
    8: Level(max_ply=20, nodes=7000, eval_noise_cp=50),
    9: Level(max_ply=40, nodes=20_000, eval_noise_cp=20),
    10: Level(max_ply=MAX_PLY, nodes=None, eval_noise_cp=0),
}
FULL_STRENGTH = max(LEVELS)
