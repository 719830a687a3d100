"""The one place where the search learns that a game is over, and what that scores."""

from ..board.attacks import piece_attacks
from ..board.bitboards import bit, has_square
from ..board.make_move import key_after
from ..board.moves import encode_move
from ..board.position import occupied_squares
from ..board.types import DRAWN, FIFTY_MOVES, LOST, MATE, UNDECIDED, Outcome, Score, type_of
from ..dialect import inline
from ..intrinsics import lowest_square, popcount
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
def can_repeat(node: Node) -> bool:
    """Return whether one move would repeat a position of the search, which is a draw."""
    pos = node.pos
    earlier = node.parent
    for _ in range(3, min(pos.reversible_plies + 1, node.ply), 2):
        earlier = earlier.parent.parent
        changed = occupied_squares(pos) ^ occupied_squares(earlier.pos)
        if popcount(changed) == 2 and changed & pos.by_colour[pos.side]:
            origin = lowest_square(changed & pos.by_colour[pos.side])
            target = lowest_square(changed ^ bit(origin))
            reached = piece_attacks(type_of(pos.board[origin]), origin, occupied_squares(pos))
            if (
                has_square(reached, target)
                and key_after(pos, encode_move(origin, target, 0)) == earlier.pos.key
            ):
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
