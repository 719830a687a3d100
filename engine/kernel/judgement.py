"""The static evaluation as the search sees it: for the side to move, and corrected."""

from .dialect import Int, cast, inline
from .evaluation import evaluate
from .intrinsics import divide
from .keys import scramble
from .position import officers_of
from .table import Entry
from .tree import Node, Search
from .types import BLACK, NO_SCORE, WHITE, Key, Score


@inline
def whim(search: Search, key: Key) -> Int:
    """From -128 to 127, and the same for the same key throughout a game."""
    return cast(Int, scramble(key ^ search.misjudgement_seed) & 255) - 128


@inline
def misjudgement(search: Search, node: Node) -> Score:
    """Steady likes and dislikes for a pawn structure and for each side's set-up."""
    pos = node.pos
    whims = whim(search, pos.pawn_key)
    whims += whim(search, pos.officer_keys[WHITE]) + whim(search, pos.officer_keys[BLACK])
    return divide(whims * search.misjudgement, 3 * 128)


@inline
def raw_evaluation(search: Search, node: Node) -> Score:
    pos = node.pos
    score = evaluate(search.evaluator, pos)
    if search.misjudgement:
        score += misjudgement(search, node)
    # With only king and pawns, having the move is as often a burden.
    tempo = search.margins.tempo if officers_of(pos, pos.side) else 0
    return (score if pos.side == WHITE else -score) + tempo


@inline
def recall_evaluation(search: Search, node: Node, entry: Entry) -> Score:
    return raw_evaluation(search, node) if entry.evaluation == NO_SCORE else entry.evaluation
