"""Chooses which of a search's visits are worth scoring."""

from typing import Final

from engine.kernel.board.moves import MAX_MOVES, Move
from engine.kernel.board.position import Position
from engine.kernel.board.see import see_ge
from engine.kernel.board.zobrist import splitmix64
from engine.kernel.dialect import U64, array, inline
from engine.kernel.variants.rules import find_constraints_and_threats, generate_noisy_moves

# One search's visits are much alike, so only this many in 256 of the level ones are drawn.
LEVEL_DRAWS: Final[U64] = 64
# A large lead teaches little. At a static eval of this size, half as many are drawn.
HALVING_SCORE: Final[U64] = 400
# Little changes while the pieces shuffle, so half as many are drawn at this halfmove clock.
HALVING_CLOCK: Final[U64] = 8


@inline
def is_drawn_by_lot(lot: U64, score_size: U64, halfmove_clock: U64) -> bool:
    rarity = (HALVING_SCORE * HALVING_SCORE + score_size * score_size) * (
        HALVING_CLOCK + halfmove_clock
    )
    level_rarity = HALVING_SCORE * HALVING_SCORE * HALVING_CLOCK
    return (splitmix64(lot) & 255) * rarity < LEVEL_DRAWS * level_rarity


@inline
def is_quiet_position(pos: Position) -> bool:
    """No static evaluation could know a score that rests on a capture or a promotion."""
    moves = array(Move, MAX_MOVES)
    find_constraints_and_threats(pos)
    count = generate_noisy_moves(pos, moves)
    while count and not see_ge(pos, moves[count - 1], 1):
        count -= 1
    return not count
