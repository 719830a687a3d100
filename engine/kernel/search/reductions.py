"""Late move reductions: the less promising a move, the shallower its first search."""

from typing import Final

from ..board.moves import MAX_MOVES, Move, is_noisy
from ..dialect import Int, array, inline, kernel
from ..intrinsics import divide
from .stack import Node, Search, Visit

# Reductions are counted in 1024ths of a ply.
PLY_SHIFT: Final[Int] = 10
# After this many cutoffs among the replies to earlier moves, the next will be refuted too.
EASY_REPLIES: Final[Int] = 3

# Close to the natural logarithm, in 32nds. It serves depths too, which are all smaller.
LOGARITHMS = array(Int, MAX_MOVES + 1)


@kernel
def fill_logarithms() -> None:
    precise = 0
    for number in range(2, MAX_MOVES + 1):
        precise += divide(2 * 32 * 1024, 2 * number - 1)
        LOGARITHMS[number] = precise >> 10


@inline
def late_reduction(search: Search, visit: Visit) -> Int:
    """For coming this late, whatever the move."""
    growth = LOGARITHMS[visit.depth] * LOGARITHMS[visit.move_count]
    return search.margins.reduction_base + (growth * search.margins.reduction_growth >> 10)


@inline
def usual_reduction(search: Search, visit: Visit, move: Move, history: Int) -> Int:
    """What can be told before the move is made."""
    reduction = late_reduction(search, visit) - search.margins.reduction_noisy * is_noisy(move)
    return reduction - (history * search.margins.reduction_per_history >> 10)


@inline
def final_reduction(search: Search, node: Node, visit: Visit, move: Move, usual: Int) -> Int:
    """In whole plies, once the move has been made."""
    margins = search.margins
    reduction = usual
    reduction += margins.reduction_not_improving * (not visit.improving)
    reduction += margins.reduction_cut_node * visit.expects_cutoff
    reduction += margins.reduction_noisy_table_move * is_noisy(visit.entry.move)
    reduction += margins.reduction_easy_replies * (node.child.cutoffs >= EASY_REPLIES)
    reduction -= margins.reduction_was_pv * visit.was_pv
    reduction -= margins.reduction_check * (node.child.pos.checkers != 0)
    reduction -= margins.reduction_killer * (move == node.killer)
    return max(reduction >> PLY_SHIFT, 0)


fill_logarithms()
