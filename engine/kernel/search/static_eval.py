"""The static eval as the search uses it: for the side to move, cached and corrected."""

from typing import Final

from ..board.position import Position, non_pawns_of
from ..board.types import BLACK, DRAW, NO_SCORE, PAWN, WHITE, Score
from ..board.variant import STANDARD, VARIANT
from ..dialect import Int, inline, kernel
from ..eval.classical import clamp_eval, evaluate
from ..eval.endgame import has_bare_king, non_pawn_material
from ..intrinsics import divide, prefetch_i16
from ..nnue.accumulator import Network, update_accumulators
from ..nnue.inference import evaluate_nnue, is_known_ending
from ..variants.tactics import is_forced
from .correction_history import (
    continuation_correction_entry,
    minor_correction_entry,
    non_pawn_correction_entry,
    pawn_correction_entry,
)
from .eval_cache import probe_eval_cache, store_eval_cache
from .history_tables import HISTORY_LIMIT
from .stack import Node, ThreadData
from .visit_log import log_visit

# The eval is multiplied by 1 - halfmove clock / HALFMOVE_DAMPING, to encourage progress.
HALFMOVE_DAMPING: Final[Int] = 256
# A side that gives odds values its own pieces this much more for each pawn of their worth.
ODDS_TRADE_PENALTY: Final[Score] = 20
# It scores a draw this far below the present position, or below equality once it is ahead.
ODDS_CONTEMPT: Final[Score] = 150


@inline
def odds_penalty(thread: ThreadData, pos: Position) -> Score:
    """Return what the root's side pays for the pieces that it has lost or traded since the root."""
    us = thread.stack[0].pos.side
    penalty = (thread.root_material - non_pawn_material(pos, us)) * ODDS_TRADE_PENALTY
    return penalty if pos.side == us else -penalty


@kernel
def update_accumulators_lazily(network: Network, node: Node) -> None:
    """Update the accumulators along the line, from the last node that has them."""
    parent = node.parent
    if not parent.has_accumulator:
        update_accumulators_lazily(network, parent)
    update_accumulators(network, node.accumulator, node.pos, parent.accumulator, parent.pos)
    node.has_accumulator = True


@inline
def compute_eval(thread: ThreadData, node: Node) -> Score:
    """Run the NNUE or the classical evaluation, without the cache."""
    pos = node.pos
    if VARIANT == STANDARD and (not thread.network.is_attached or is_known_ending(pos)):
        return evaluate(thread.evaluator, pos) * (1 if pos.side == WHITE else -1)
    if not node.has_accumulator:
        update_accumulators_lazily(thread.network, node)
    return evaluate_nnue(thread.network, thread.evaluator, pos, node.accumulator)


@inline
def raw_eval(thread: ThreadData, node: Node) -> Score:
    """Return the static eval with tempo, but without correction history."""
    pos = node.pos
    score = probe_eval_cache(thread.eval_cache, pos.key)
    if score == NO_SCORE:
        score = compute_eval(thread, node)
        store_eval_cache(thread.eval_cache, pos.key, score)
        log_visit(thread.visit_log, pos, score)
    if VARIANT == STANDARD and thread.gives_odds:
        score -= odds_penalty(thread, pos)
    # With only king and pawns there is no tempo bonus, since zugzwang is common.
    return score + (thread.margins.tempo if non_pawns_of(pos, pos.side) else 0)


@kernel
def set_root_contempt(thread: ThreadData, contempt: Score, gives_odds: bool) -> None:
    root = thread.stack[0]
    us = root.pos.side
    thread.gives_odds = gives_odds
    thread.root_material = non_pawn_material(root.pos, us)
    thread.draw_scores[us] = (
        min(raw_eval(thread, root), DRAW) - ODDS_CONTEMPT if gives_odds else DRAW - contempt
    )
    thread.draw_scores[us ^ 1] = -thread.draw_scores[us]


@inline
def cache_eval_after_null_move(thread: ThreadData, node: Node) -> None:
    """Cache the child's eval as the negative of the parent's.

    That holds for the classical evaluation while both sides have non-pawn pieces, since no term
    then depends on the side to move.
    """
    is_classical = VARIANT == STANDARD and not thread.network.is_attached
    if not is_classical or not non_pawns_of(node.pos, node.pos.side ^ 1):
        return
    score = probe_eval_cache(thread.eval_cache, node.pos.key)
    if score != NO_SCORE:
        store_eval_cache(thread.eval_cache, node.child.pos.key, -score)


@inline
def has_only_mate_left(pos: Position) -> bool:
    """Against a bare king and without pawns, only the small terms that lead to mate matter.

    Corrections would hide them. So would damping, since the TT scores of earlier moves are damped
    less, and going back to those positions would look best.
    """
    return not pos.by_type[PAWN] and (has_bare_king(pos, WHITE) or has_bare_king(pos, BLACK))


@kernel
def corrected_eval(thread: ThreadData, node: Node) -> Score:
    """Return the static eval plus correction history, or NO_SCORE for a forced side.

    Call this before probing the transposition table, whose prefetch takes about this long to
    finish.
    """
    if is_forced(node.pos):
        return NO_SCORE
    if VARIANT == STANDARD and has_only_mate_left(node.pos):
        return clamp_eval(raw_eval(thread, node))
    pawns = pawn_correction_entry(thread, node)
    white = non_pawn_correction_entry(thread, node, WHITE)
    black = non_pawn_correction_entry(thread, node, BLACK)
    minors = minor_correction_entry(thread, node)
    last_moves = continuation_correction_entry(thread, node)
    prefetch_i16(pawns)
    prefetch_i16(white)
    prefetch_i16(black)
    prefetch_i16(minors)
    prefetch_i16(last_moves)
    raw = raw_eval(thread, node)

    margins = thread.margins
    error = margins.pawn_correction * pawns[0] + margins.continuation_correction * last_moves[0]
    error += margins.non_pawn_correction * (white[0] + black[0])
    error += margins.minor_correction * minors[0]
    faded = divide(raw * (HALFMOVE_DAMPING - node.pos.halfmove_clock), HALFMOVE_DAMPING)
    return clamp_eval(faded + divide(error, HISTORY_LIMIT))
