"""The one place where the search learns that a game is over, and what that scores."""

from ..board.types import DRAWN, FIFTY_MOVES, LOST, MATE, UNDECIDED, Outcome, Score
from ..dialect import inline
from ..variants.rules import count_moves, is_dead_position, outcome_without_moves, variant_outcome
from .stack import Node, ThreadData


@inline
def is_repetition(thread: ThreadData, node: Node) -> bool:
    """One repetition inside the search is a draw. One of the game's positions needs two."""
    repeats = 0
    for plies_back in range(4, node.pos.reversible_plies + 1, 2):
        if thread.keys[FIFTY_MOVES + node.ply - plies_back] == node.pos.key:
            repeats += 1
            if plies_back < node.ply or repeats == 2:
                return True
    return False


@inline
def outcome_before_moves(thread: ThreadData, node: Node) -> Outcome:
    """Return the outcome as far as it shows without generating moves, so not mate or stalemate."""
    pos = node.pos
    outcome = variant_outcome(pos)
    if outcome != UNDECIDED:
        return outcome
    if pos.halfmove_clock >= FIFTY_MOVES:
        # Mate on the hundredth halfmove still wins.
        return DRAWN if outcome_without_moves(pos) == DRAWN or count_moves(pos) else UNDECIDED
    return DRAWN if is_repetition(thread, node) or is_dead_position(pos) else UNDECIDED


@inline
def outcome_of(thread: ThreadData, node: Node) -> Outcome:
    """Return the outcome in full, which costs a move generation."""
    outcome = outcome_before_moves(thread, node)
    if outcome == UNDECIDED and not count_moves(node.pos):
        return outcome_without_moves(node.pos)
    return outcome


@inline
def score_of_outcome(thread: ThreadData, node: Node, outcome: Outcome) -> Score:
    """The outcome must be decided. A nearer win scores more."""
    if outcome == DRAWN:
        return thread.draw_scores[node.pos.side]
    return node.ply - MATE if outcome == LOST else MATE - node.ply
