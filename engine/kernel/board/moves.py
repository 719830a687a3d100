"""A move in 16 bits: origin, target, a flag, and whether it captures or promotes.

The flag is the kind promoted to, or one of the two below. Castling is written as the king taking
its own rook, which serves Chess960 too.
"""

from typing import Final, TypeAlias

from ..dialect import Int, inline
from .types import KING, KNIGHT, NO_KIND, PAWN, QUEEN, Kind, Square

Move: TypeAlias = Int

NO_MOVE: Final[Move] = 0
EN_PASSANT: Final[Move] = PAWN << 12
CASTLING: Final[Move] = KING << 12
FLAG_MASK: Final[Move] = 7 << 12
NOISY: Final[Move] = 1 << 15
# The origin and target together, as an index.
PATHS: Final[Int] = 1 << 12

# Fifteen queens with 27 moves each, eight king steps and two castlings.
MAX_MOVES: Final[Int] = 15 * 27 + 8 + 2


@inline
def new_move(origin: Square, target: Square, flags: Move) -> Move:
    return origin + target * 64 + flags


@inline
def origin_of(move: Move) -> Square:
    return move & 63


@inline
def target_of(move: Move) -> Square:
    return move >> 6 & 63


@inline
def path_of(move: Move) -> Int:
    return move & (PATHS - 1)


@inline
def is_noisy(move: Move) -> bool:
    return move & NOISY != 0


@inline
def is_castling(move: Move) -> bool:
    return move & FLAG_MASK == CASTLING


@inline
def is_en_passant(move: Move) -> bool:
    return move & FLAG_MASK == EN_PASSANT


@inline
def promotion_of(move: Move) -> Kind:
    flag = move >> 12 & 7
    return flag if KNIGHT <= flag <= QUEEN else NO_KIND
