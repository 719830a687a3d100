"""Chooses which of a search's visits are worth scoring."""

from typing import Final

from engine.kernel.board.moves import MAX_MOVES, Move
from engine.kernel.board.position import Position
from engine.kernel.board.see import see_ge
from engine.kernel.board.zobrist import splitmix64
from engine.kernel.dialect import U64, array, inline
from engine.kernel.variants.rules import find_constraints_and_threats, generate_noisy_moves

# One search's visits are much alike, so only this many in 256 of the level ones are drawn.
LEVEL_DRAWS: Final[U64] = 100
# A large lead teaches little. At a static eval of this size, half as many are drawn.
HALVING_SCORE: Final[U64] = 400


@inline
def is_drawn_by_lot(lot: U64, score_size: U64) -> bool:
    halving = HALVING_SCORE * HALVING_SCORE
    return (splitmix64(lot) & 255) * (halving + score_size * score_size) < LEVEL_DRAWS * halving


@inline
def is_quiet_position(pos: Position) -> bool:
    """No static evaluation could know a score that rests on a capture or a promotion."""
    moves = array(Move, MAX_MOVES)
    find_constraints_and_threats(pos)
    count = generate_noisy_moves(pos, moves)
    while count and not see_ge(pos, moves[count - 1], 1):
        count -= 1
    return not count
