"""Racing Kings: no move may give check, and the first king on the eighth rank wins.

If White arrives first and Black can follow at once, Black gets that move, and following is a draw.
"""

from ..board.attacks import KING_ATTACKS
from ..board.bitboards import RANK_8, beside, forward, has_several
from ..board.checks import gives_check, standard_threats
from ..board.moves import Move
from ..board.position import Position, king_square, pieces_of
from ..board.types import BLACK, DRAWN, KING, LOST, UNDECIDED, WHITE, WON, Bitboard, Outcome
from ..dialect import Array, Int, inline, kernel


@kernel
def remove_checks(pos: Position, moves: Array[Move], count: Int) -> Int:
    """Remove the moves that give check, and return the number that are left."""
    kept = 0
    for index in range(count):
        moves[kept] = moves[index]
        kept += not gives_check(pos, moves[index])
    return kept


@inline
def kings_at_goal(pos: Position) -> Bitboard:
    return pos.by_type[KING] & RANK_8


@kernel
def can_black_follow(pos: Position) -> bool:
    free = RANK_8 & ~pos.by_colour[BLACK] & KING_ATTACKS[king_square(pos, BLACK)]
    return free != 0 and free & ~standard_threats(pos) != 0


@inline
def race_outcome(pos: Position) -> Outcome:
    arrived = kings_at_goal(pos)
    if not arrived:
        return UNDECIDED
    if has_several(arrived):
        return DRAWN
    if arrived & pos.by_colour[pos.side]:
        return WON
    return UNDECIDED if pos.side == BLACK and can_black_follow(pos) else LOST


@inline
def steps_towards_the_goal(pos: Position) -> Bitboard:
    ahead = forward(WHITE, pieces_of(pos, pos.side, KING))
    return ahead | beside(ahead)
