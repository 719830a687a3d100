"""The static evaluation as the search sees it."""

from typing import Final

from .dialect import inline
from .evaluation import evaluate
from .tree import Node, Search
from .types import WHITE, Score

TEMPO: Final[Score] = 15


@inline
def judge(search: Search, node: Node) -> Score:
    """For the side to move."""
    score = evaluate(search.evaluator, node.pos)
    return (score if node.pos.side == WHITE else -score) + TEMPO
