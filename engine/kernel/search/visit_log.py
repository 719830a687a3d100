"""A list of the positions that a search evaluates, which the lab turns into training data."""

from typing import Final

from ..board.packed_position import PACKED_WORDS, pack_position
from ..board.position import Position
from ..board.types import Score
from ..dialect import U64, Array, Int, inline, struct, tail

# A visit is a packed position, and then the size of its static eval.
VISIT_WORDS: Final[Int] = PACKED_WORDS + 1


@struct
class VisitLog:
    visits: Array[U64]
    count: Int
    # Outside the lab this is 0, and nothing is logged.
    capacity: Int


@inline
def log_visit(log: VisitLog, pos: Position, static_eval: Score) -> None:
    if log.count < log.capacity:
        visit = tail(log.visits, log.count * VISIT_WORDS)
        pack_position(pos, visit)
        visit[PACKED_WORDS] = abs(static_eval)
        log.count += 1
