"""The conditions for forward pruning, of whole nodes and of single moves."""

from typing import Final

from ..board.checks import gives_check
from ..board.moves import Move, is_noisy
from ..board.types import MATE_BOUND, Score, is_mate
from ..board.variant import STANDARD, VARIANT
from ..dialect import Int, inline
from ..intrinsics import divide
from ..variants.tactics import gains_at_least, has_spare_moves, is_forced
from .move_picker import STAGE_GOOD_NOISY, MovePicker, is_forcing
from .reductions import PLY_SHIFT, base_reduction
from .stack import Node, NodeState, ThreadData

REVERSE_FUTILITY_MAX_DEPTH: Final[Int] = 9
RAZORING_MAX_DEPTH: Final[Int] = 3
NULL_MOVE_MIN_DEPTH: Final[Int] = 3
NULL_MOVE_REDUCTION: Final[Int] = 5
NULL_MOVE_MAX_LEAD_REDUCTION: Final[Int] = 3
PROBCUT_MIN_DEPTH: Final[Int] = 5
FUTILITY_MAX_DEPTH: Final[Int] = 8
HISTORY_PRUNING_MAX_DEPTH: Final[Int] = 4
# The static eval cannot tell which of two lines with such a lead ends in mate.
DECISIVE_LEAD: Final[Score] = 400


@inline
def is_decisive(lead: Score) -> bool:
    """With such a lead, the static eval cannot tell which line mates."""
    return VARIANT == STANDARD and lead >= DECISIVE_LEAD


@inline
def can_prune_by_reverse_futility(thread: ThreadData, state: NodeState) -> bool:
    """Reverse futility: a lead this large rarely vanishes in so few plies."""
    margin = thread.margins.reverse_futility_per_ply * state.depth
    margin -= thread.margins.reverse_futility_improving * state.improving
    is_shallow = state.depth <= REVERSE_FUTILITY_MAX_DEPTH and not is_mate(state.estimate)
    return is_shallow and state.estimate - margin >= state.beta


@inline
def can_try_razoring(thread: ThreadData, state: NodeState) -> bool:
    """Razoring: only a capture could close this gap in so few plies."""
    margin = thread.margins.razoring_per_ply * state.depth
    is_shallow = state.depth <= RAZORING_MAX_DEPTH
    return is_shallow and not is_decisive(state.alpha) and state.estimate + margin < state.alpha


@inline
def can_try_null_move(thread: ThreadData, node: Node, state: NodeState) -> bool:
    """Pass only where a cutoff is expected: never twice in a row, nor where zugzwang is common."""
    if not state.cut_node or not node.last_move or not has_spare_moves(node.pos):
        return False
    if state.depth < NULL_MOVE_MIN_DEPTH or node.ply < thread.null_move_min_ply:
        return False
    lead_needed = thread.margins.null_move_base - thread.margins.null_move_per_ply * state.depth
    return state.estimate >= state.beta and node.static_eval >= state.beta + lead_needed


@inline
def null_move_depth(thread: ThreadData, state: NodeState) -> Int:
    lead_plies = divide(state.estimate - state.beta, thread.margins.null_move_lead_per_ply)
    reduction = NULL_MOVE_REDUCTION + min(lead_plies, NULL_MOVE_MAX_LEAD_REDUCTION)
    return state.depth - divide(state.depth, 3) - reduction


@inline
def can_try_probcut(thread: ThreadData, state: NodeState) -> bool:
    probcut_beta = state.beta + thread.margins.probcut
    entry = state.tt_entry
    tt_disagrees = (
        entry.bound != 0 and entry.depth >= state.depth - 3 and entry.score < probcut_beta
    )
    return state.depth >= PROBCUT_MIN_DEPTH and not is_mate(probcut_beta) and not tt_disagrees


@inline
def can_prune_moves(node: Node, state: NodeState) -> bool:
    """Prune only once a move has avoided mate, and not while alpha is a mate score."""
    is_about_mate = state.best_score <= -MATE_BOUND or state.alpha >= MATE_BOUND
    # In a pawn ending of standard chess, the one move that holds is often an unlikely one.
    is_pawn_ending = VARIANT == STANDARD and not has_spare_moves(node.pos)
    return node.ply > 0 and not is_about_mate and not is_pawn_ending


@inline
def is_futile(node: Node, state: NodeState, depth: Int, hope: Score) -> bool:
    """Return whether a move that gains `hope` would still be no better than alpha."""
    if depth > FUTILITY_MAX_DEPTH or is_forced(node.pos) or is_decisive(state.alpha):
        return False
    return node.static_eval + hope <= state.alpha


@inline
def is_harmless(node: Node, move: Move) -> bool:
    """In standard chess only a check can be worth far more than it looks. In a variant, any may."""
    return VARIANT == STANDARD and not gives_check(node.pos, move)


@inline
def move_count_limit(thread: ThreadData, state: NodeState) -> Int:
    limit = thread.margins.late_move_pruning_base + state.depth * state.depth
    return limit if state.improving else limit >> 1


@inline
def should_skip_quiets(thread: ThreadData, node: Node, state: NodeState) -> bool:
    """This is asked before each move is picked, so quiet moves are often never generated."""
    margins = thread.margins
    # Late move pruning: the ordering is rarely this wrong.
    if state.move_count >= move_count_limit(thread, state):
        return True
    # Futility pruning: a quiet move does not gain this much at its reduced depth.
    depth = max(state.depth - 1 - (base_reduction(thread, state) >> PLY_SHIFT), 0)
    return is_futile(node, state, depth, margins.futility_base + margins.futility_per_ply * depth)


@inline
def should_prune_quiet_move(
    thread: ThreadData, node: Node, state: NodeState, move: Move, depth: Int, history: Int
) -> bool:
    """Late move, futility, history and SEE pruning."""
    margins = thread.margins
    hope = margins.futility_base + margins.futility_per_ply * depth
    hope += history * margins.futility_per_history >> 14
    is_late = history < 0 and 2 * state.move_count > move_count_limit(thread, state)
    if (is_late or is_futile(node, state, depth, hope)) and is_harmless(node, move):
        return True
    has_kept_failing = history < -margins.history_pruning_per_ply * state.depth
    if depth <= HISTORY_PRUNING_MAX_DEPTH and has_kept_failing:
        return True
    return not gains_at_least(node.pos, move, -margins.quiet_see_per_ply * depth)


@inline
def should_prune_move(
    thread: ThreadData,
    node: Node,
    state: NodeState,
    picker: MovePicker,
    move: Move,
    depth: Int,
    history: Int,
) -> bool:
    """`depth` is what is left after the move's reduction."""
    if not is_noisy(move) and not is_forcing(picker, node, move):
        return should_prune_quiet_move(thread, node, state, move, depth, history)
    # A move of an earlier stage has passed the picker's own static exchange test.
    limit = -thread.margins.noisy_see_per_ply * state.depth
    limit -= history * thread.margins.noisy_see_per_history >> 14
    return picker.stage > STAGE_GOOD_NOISY and not gains_at_least(node.pos, move, limit)
