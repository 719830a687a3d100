"""The KPK bitbase (king and pawn against king), solved by retrograde analysis on loading.

White has the pawn, on the queenside. For each square of the pawn and of the white king, a bitboard
holds every square of the black king on which White wins, so 64 positions are solved at a time.
"""

from ..board.attacks import KING_ATTACKS, PAWN_ATTACKS
from ..board.bitboards import ALL_SQUARES, QUEENSIDE, bit, has_square, king_attacks
from ..board.position import Position, king_square
from ..board.types import (
    PAWN,
    SQUARES,
    WHITE,
    Bitboard,
    Colour,
    Square,
    file_of,
    rank_of,
    relative_square,
)
from ..dialect import array, inline, kernel, squares
from ..intrinsics import lowest_square

WON_WITH_WHITE_TO_MOVE = array(Bitboard, SQUARES, SQUARES)
WON_WITH_BLACK_TO_MOVE = array(Bitboard, SQUARES, SQUARES)


@inline
def black_king_squares(pawn: Square, king: Square) -> Bitboard:
    """Return where the black king may step, including onto an unguarded pawn."""
    return ALL_SQUARES ^ (KING_ATTACKS[king] | bit(king) | PAWN_ATTACKS[WHITE][pawn])


@kernel
def wins_for_white_to_move(pawn: Square, king: Square) -> Bitboard:
    wins: Bitboard = 0
    for step in squares(KING_ATTACKS[king] & ~bit(pawn)):
        wins |= WON_WITH_BLACK_TO_MOVE[pawn][step]
    stop = pawn + 8
    if stop != king and rank_of(stop) == 7:
        takes_the_queen = 0 if has_square(KING_ATTACKS[king], stop) else KING_ATTACKS[stop]
        wins |= ALL_SQUARES ^ (takes_the_queen | bit(stop))
    elif stop != king:
        wins |= WON_WITH_BLACK_TO_MOVE[stop][king]
        if rank_of(pawn) == 1:
            wins |= WON_WITH_BLACK_TO_MOVE[stop + 8][king] & ~bit(stop)
    return wins & black_king_squares(pawn, king) & ~bit(pawn)


@kernel
def wins_for_black_to_move(pawn: Square, king: Square) -> Bitboard:
    """White wins where Black has a move, and no move holds the draw."""
    room = black_king_squares(pawn, king)
    drawing_squares = room & ~WON_WITH_WHITE_TO_MOVE[pawn][king]
    illegal = KING_ATTACKS[king] | bit(king) | bit(pawn)
    return king_attacks(room) & ~king_attacks(drawing_squares) & ~illegal


@kernel
def solve_kpk() -> None:
    for pawn in range(55, 7, -1):
        is_growing = has_square(QUEENSIDE, pawn)
        while is_growing:
            is_growing = False
            for king in squares(ALL_SQUARES ^ bit(pawn)):
                wins = wins_for_white_to_move(pawn, king)
                is_growing |= wins != WON_WITH_WHITE_TO_MOVE[pawn][king]
                WON_WITH_WHITE_TO_MOVE[pawn][king] = wins
                WON_WITH_BLACK_TO_MOVE[pawn][king] = wins_for_black_to_move(pawn, king)


@kernel
def probe_kpk(pos: Position, strong: Colour) -> bool:
    """Return whether the side with the pawn wins."""
    pawn = lowest_square(pos.by_type[PAWN])
    flip = relative_square(strong, 7 if file_of(pawn) > 3 else 0)
    king = king_square(pos, strong) ^ flip
    if pos.side == strong:
        wins = WON_WITH_WHITE_TO_MOVE[pawn ^ flip][king]
    else:
        wins = WON_WITH_BLACK_TO_MOVE[pawn ^ flip][king]
    return has_square(wins, king_square(pos, strong ^ 1) ^ flip)


solve_kpk()
