"""When a node or a move is not worth a full search."""

from typing import Final

from ..board.moves import Move, is_noisy
from ..board.position import officers_of
from ..board.see import wins_at_least
from ..board.types import MATE_BOUND, is_mate
from ..dialect import Int, inline
from ..intrinsics import divide
from .move_picker import STAGE_GOOD_NOISY, Picker
from .reductions import PLY_SHIFT, late_reduction
from .stack import Node, Search, Visit

REVERSE_FUTILITY_MAX_DEPTH: Final[Int] = 9
RAZORING_MAX_DEPTH: Final[Int] = 3
NULL_MOVE_MIN_DEPTH: Final[Int] = 3
NULL_MOVE_REDUCTION: Final[Int] = 4
NULL_MOVE_MAX_LEAD_REDUCTION: Final[Int] = 3
PROBCUT_MIN_DEPTH: Final[Int] = 5
FUTILITY_MAX_DEPTH: Final[Int] = 8
HISTORY_PRUNING_MAX_DEPTH: Final[Int] = 4


@inline
def is_far_ahead(search: Search, visit: Visit) -> bool:
    """Reverse futility: a lead this large rarely vanishes in so few plies."""
    margin = search.margins.reverse_futility_per_ply * visit.depth
    margin -= search.margins.reverse_futility_improving * visit.improving
    is_shallow = visit.depth <= REVERSE_FUTILITY_MAX_DEPTH and not is_mate(visit.estimate)
    return is_shallow and visit.estimate - margin >= visit.beta


@inline
def is_far_behind(search: Search, visit: Visit) -> bool:
    """Razoring: only a capture could close this gap in so few plies."""
    margin = search.margins.razoring_per_ply * visit.depth
    return visit.depth <= RAZORING_MAX_DEPTH and visit.estimate + margin < visit.alpha


@inline
def may_pass(search: Search, node: Node, visit: Visit) -> bool:
    """Never twice running, nor with only king and pawns, where zugzwang is common."""
    if not node.last_move or not officers_of(node.pos, node.pos.side):
        return False
    if visit.depth < NULL_MOVE_MIN_DEPTH or node.ply < search.null_move_from_ply:
        return False
    lead_needed = search.margins.null_move_base - search.margins.null_move_per_ply * visit.depth
    return visit.estimate >= visit.beta and node.evaluation >= visit.beta + lead_needed


@inline
def null_move_depth(search: Search, visit: Visit) -> Int:
    lead_plies = divide(visit.estimate - visit.beta, search.margins.null_move_lead_per_ply)
    reduction = NULL_MOVE_REDUCTION + min(lead_plies, NULL_MOVE_MAX_LEAD_REDUCTION)
    return visit.depth - divide(visit.depth, 3) - reduction


@inline
def may_probcut(search: Search, visit: Visit) -> bool:
    raised_beta = visit.beta + search.margins.probcut
    entry = visit.entry
    table_doubts = entry.bound != 0 and entry.depth >= visit.depth - 3 and entry.score < raised_beta
    return visit.depth >= PROBCUT_MIN_DEPTH and not is_mate(raised_beta) and not table_doubts


@inline
def may_skip_moves(node: Node, visit: Visit) -> bool:
    """Not before a move has escaped mate, nor while only a shorter mate could raise alpha."""
    is_about_mate = visit.best <= -MATE_BOUND or visit.alpha >= MATE_BOUND
    return node.ply > 0 and not is_about_mate and officers_of(node.pos, node.pos.side) != 0


@inline
def has_seen_enough_quiet_moves(search: Search, node: Node, visit: Visit) -> bool:
    """Asked before each move is picked, so that quiet moves often need not even be listed."""
    margins = search.margins
    # Late move pruning: the ordering is rarely this wrong.
    allowance = margins.late_moves_base + visit.depth * visit.depth
    if visit.move_count >= (allowance if visit.improving else allowance >> 1):
        return True
    # Futility: a quiet move does not gain this much in what would be left after its reduction.
    depth = max(visit.depth - 1 - (late_reduction(search, visit) >> PLY_SHIFT), 0)
    hope = node.evaluation + margins.futility_base + margins.futility_per_ply * depth
    return depth <= FUTILITY_MAX_DEPTH and not node.pos.checkers and hope <= visit.alpha


@inline
def is_hopeless(
    search: Search, node: Node, visit: Visit, picker: Picker, move: Move, depth: Int, history: Int
) -> bool:
    """`depth` is what would be left after the move's reduction."""
    margins = search.margins
    if is_noisy(move):
        loss = margins.noisy_exchange_per_ply * visit.depth
        return picker.stage > STAGE_GOOD_NOISY and not wins_at_least(node.pos, move, -loss)
    has_kept_failing = history < -margins.history_pruning_per_ply * visit.depth
    if depth <= HISTORY_PRUNING_MAX_DEPTH and has_kept_failing:
        return True
    return not wins_at_least(node.pos, move, -margins.quiet_exchange_per_ply * depth)
