"""When a node or a move is not worth a full search."""

from typing import Final

from .dialect import Int, inline
from .intrinsics import divide
from .position import officers_of
from .tree import Node, Search
from .visit import Visit

NULL_MOVE_MIN_DEPTH: Final[Int] = 3
NULL_MOVE_REDUCTION: Final[Int] = 4
NULL_MOVE_MAX_LEAD_REDUCTION: Final[Int] = 3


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
