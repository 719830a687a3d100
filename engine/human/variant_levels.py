"""Plays a variant at a level. No model of people's moves exists there, so the scores alone decide.

Each move gets a short search of its own, and is drawn with a chance that falls with its loss.
"""

import math
import random
from dataclasses import replace
from typing import NamedTuple

from engine.human.opponent import Search, entropy
from engine.human.technique import WON_CP
from engine.limits import Limits
from engine.results import Line, SearchResult, winning_chances


class Level(NamedTuple):
    depth: int
    # A move that loses this many points of winning chances is e times less likely than the best.
    temperature: float


LEVELS = {
    1: Level(1, 22),
    2: Level(1, 14),
    3: Level(1, 9),
    4: Level(2, 7),
    5: Level(2, 4.5),
    6: Level(3, 3.5),
    7: Level(3, 2),
    8: Level(4, 1.5),
    9: Level(6, 0.8),
}
# The moves share at most this many nodes.
MOST_NODES = 100_000
# Winning chances hardly differ in a won position, so each centipawn also counts this many points.
POINTS_PER_CP = 0.01
# A win in one move counts as this many centipawns, and each further move as this many less.
NEAREST_WIN_CP, SLOWER_WIN_CP = 6000, 200
# In a won position every move looks alike, and drawn moves would wander until the game is drawn. So
# after this many plies without a capture or a pawn move, a search of so many nodes chooses.
MOST_IDLE_PLIES, FINISHING_NODES = 12, 30_000
# The floor keeps a chance above zero.
LOWEST_LOGIT = -100


def play_by_scores(
    moves: list[int], idle_plies: int, limits: Limits, rng: random.Random, search: Search
) -> SearchResult:
    """Draw a move. Its line comes first, and the best of the others follow."""
    level = LEVELS[limits.level]
    nodes_each = max(min(limits.max_nodes, MOST_NODES) // len(moves), 1)
    results = [search([move], Limits(level.depth, nodes_each)) for move in moves]
    # A search that was stopped before its first depth has no score.
    lines = [result.lines[0] for result in results if result.depth] or [results[0].lines[0]]
    lines.sort(key=lambda line: -line.score_cp)
    if idle_plies >= MOST_IDLE_PLIES and lines[0].score_cp >= WON_CP:
        finishing = Limits(nodes=min(limits.max_nodes, FINISHING_NODES), lines=limits.lines)
        return replace(search(moves, finishing), difficulty=0)
    logits = [(_worth(line) - _worth(lines[0])) / level.temperature for line in lines]
    chances = [math.exp(max(logit, LOWEST_LOGIT)) for logit in logits]
    (drawn,) = rng.choices(lines, chances)
    return replace(
        results[-1],
        lines=(drawn, *(line for line in lines if line is not drawn))[: limits.lines],
        seldepth=max(result.seldepth for result in results),
        nodes=sum(result.nodes for result in results),
        elapsed_ms=sum(result.elapsed_ms for result in results),
        difficulty=entropy(chances),
    )


def _worth(line: Line) -> float:
    score_cp = line.score_cp
    if line.mate_in is not None:
        size = max(NEAREST_WIN_CP - SLOWER_WIN_CP * (abs(line.mate_in) - 1), NEAREST_WIN_CP // 2)
        score_cp = size if line.mate_in > 0 else -size
    return winning_chances(score_cp) + POINTS_PER_CP * score_cp
