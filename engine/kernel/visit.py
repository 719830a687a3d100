"""What the steps of the search share while they work on one node."""

from typing import Final

from .dialect import Int, array, struct
from .moves import Move
from .table import Entry
from .types import Score

MAX_BLAMED_MOVES: Final[Int] = 32


@struct
class Visit:
    alpha: Score
    beta: Score
    depth: Int
    is_pv: bool
    # Now, or when the table's entry was written.
    was_pv: bool
    expects_cutoff: bool
    entry = Entry()

    # The best guess at the true score. It is not set in check.
    estimate: Score
    # The evaluation is higher than it was on this side's last turn.
    improving: bool

    best: Score
    best_move: Move
    # Moves handed out so far, including those that were pruned.
    move_count: Int
    # Those that were searched and did not raise alpha.
    failed = array(Move, MAX_BLAMED_MOVES)
    failures: Int
