"""Three-check: the third check wins."""

from typing import Final

from ..board.checks import gives_check
from ..board.counters import CHECKS_GIVEN
from ..board.moves import Move
from ..board.position import Position, count_of, increment_counter
from ..board.types import LOST, UNDECIDED, WON, Outcome, Score
from ..dialect import Int, inline

WINNING_CHECKS: Final[Int] = 3
# What the first, the second and the third check are worth in an exchange.
CHECK_VALUES: Final[tuple[Score, ...]] = (150, 400, 10_000)


@inline
def count_check(child: Position) -> None:
    if child.checkers:
        increment_counter(child, child.side ^ 1, CHECKS_GIVEN)


@inline
def three_check_outcome(pos: Position) -> Outcome:
    if count_of(pos, pos.side ^ 1, CHECKS_GIVEN) == WINNING_CHECKS:
        return LOST
    return WON if count_of(pos, pos.side, CHECKS_GIVEN) == WINNING_CHECKS else UNDECIDED


@inline
def check_value(pos: Position, move: Move) -> Score:
    return CHECK_VALUES[count_of(pos, pos.side, CHECKS_GIVEN)] if gives_check(pos, move) else 0
