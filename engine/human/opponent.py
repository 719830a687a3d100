"""Plays at a rating or a level: the predictor chooses the move, and the full engine scores it."""

import math
import random
from collections.abc import Callable, Collection
from dataclasses import replace

from engine.levels import CHECKED_LEVEL
from engine.limits import MAX_NODES, Limits
from engine.results import SearchResult

# These are shared between the drawn move and the others, if those are searched too.
USUAL_NODES = 6000
# The checked level searches more, and keeps the drawn move unless another scores this much more.
CHECKED_NODES = 20_000
CHECKED_TOLERANCE_CP = 20

# A full-strength search of these root moves.
Search = Callable[[list[int], Limits], SearchResult]


def play_like_a_person(
    chances: dict[int, float], limits: Limits, rng: random.Random, search: Search
) -> SearchResult:
    """Draw a move by its chance. Its line comes first, and the best of the others follow."""
    (drawn,) = rng.choices(list(chances), list(chances.values()))
    others = [move for move in chances if move != drawn]
    is_checked = limits.rating is None and limits.level == CHECKED_LEVEL
    nodes = min(limits.nodes or MAX_NODES, CHECKED_NODES if is_checked else USUAL_NODES)
    if not others or nodes < 2 or not (is_checked or limits.lines > 1):
        return replace(search([drawn], Limits(nodes=nodes)), difficulty=entropy(chances.values()))

    own = search([drawn], Limits(nodes=nodes // 2))
    rest = search(others, Limits(nodes=nodes // 2, lines=max(limits.lines - 1, 1)))
    lines = [*own.lines, *rest.lines]
    if is_checked and rest.depth and rest.score_cp > own.score_cp + _tolerance_cp(rest):
        lines.sort(key=lambda line: -line.score_cp)
    return replace(
        rest,
        lines=tuple(lines[: limits.lines]),
        seldepth=max(own.seldepth, rest.seldepth),
        nodes=own.nodes + rest.nodes,
        elapsed_ms=own.elapsed_ms + rest.elapsed_ms,
        difficulty=entropy(chances.values()),
    )


def _tolerance_cp(best: SearchResult) -> int:
    """A slower mate is only a few centipawns worse, and accepting it could go on for ever."""
    return CHECKED_TOLERANCE_CP if best.mate_in is None else 0


def entropy(chances: Collection[float]) -> float:
    total = sum(chances)
    return sum(chance / total * math.log2(total / chance) for chance in chances)
