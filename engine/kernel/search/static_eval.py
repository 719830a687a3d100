"""The static evaluation as the search sees it: for the side to move, and corrected."""

from typing import Final

from ..board.position import officers_of
from ..board.types import BLACK, NO_SCORE, WHITE, Key, Score
from ..board.zobrist import scramble
from ..dialect import Int, cast, inline, kernel
from ..eval.classical import evaluate, within_limits
from ..intrinsics import divide, prefetch_counter
from ..nnue.accumulator import Network, update_both_sums
from ..nnue.inference import is_known_ending, network_score
from .correction_history import last_moves_error, officer_error, pawn_error
from .eval_cache import cache_score, cached_score
from .history import HISTORY_LIMIT
from .stack import Node, Search

# An evaluation would fade to nothing after this many plies without progress.
FADING_PLIES: Final[Int] = 256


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


@kernel
def catch_up_sums(network: Network, node: Node) -> None:
    parent = node.parent
    if not parent.has_sums:
        catch_up_sums(network, parent)
    update_both_sums(network, node.sums, node.pos, parent.sums, parent.pos)
    node.has_sums = True


@inline
def static_score(search: Search, node: Node) -> Score:
    pos = node.pos
    if not search.network.width or is_known_ending(pos):
        return evaluate(search.evaluator, pos) * (1 if pos.side == WHITE else -1)
    if not node.has_sums:
        catch_up_sums(search.network, node)
    return network_score(search.network, search.evaluator, pos, node.sums)


@inline
def raw_evaluation(search: Search, node: Node) -> Score:
    pos = node.pos
    score = cached_score(search.scores, pos.key)
    if score == NO_SCORE:
        score = static_score(search, node)
        cache_score(search.scores, pos.key, score)
    if search.misjudgement:
        score += misjudgement(search, node) * (1 if pos.side == WHITE else -1)
    # With only king and pawns, having the move is as often a burden.
    return score + (search.margins.tempo if officers_of(pos, pos.side) else 0)


@inline
def hand_down_score(search: Search, node: Node) -> None:
    """After a pass. While both sides have officers, no classical term asks whose move it is."""
    if search.network.width or not officers_of(node.pos, node.pos.side ^ 1):
        return
    score = cached_score(search.scores, node.pos.key)
    if score != NO_SCORE:
        cache_score(search.scores, node.child.pos.key, -score)


@kernel
def judge(search: Search, node: Node) -> Score:
    """Shifted by how searches of similar positions turned out. NO_SCORE in check.

    Callers judge before they probe the table, which takes about this long to arrive from memory.
    """
    if node.pos.checkers:
        return NO_SCORE
    pawns = pawn_error(search, node)
    white = officer_error(search, node, WHITE)
    black = officer_error(search, node, BLACK)
    last_moves = last_moves_error(search, node)
    prefetch_counter(pawns)
    prefetch_counter(white)
    prefetch_counter(black)
    prefetch_counter(last_moves)
    raw = raw_evaluation(search, node)

    margins = search.margins
    error = margins.pawn_correction * pawns[0] + margins.move_correction * last_moves[0]
    error += margins.officer_correction * (white[0] + black[0])
    faded = divide(raw * (FADING_PLIES - node.pos.halfmove_clock), FADING_PLIES)
    return within_limits(faded + divide(error, HISTORY_LIMIT))
