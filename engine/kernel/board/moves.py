"""A move in 16 bits: the from square, the to square, a flag, and whether it is noisy.

A noisy move is a capture or a promotion. The flag is the piece type promoted to, `EN_PASSANT` or
`CASTLING`. Castling is encoded as the king taking its own rook, which also serves Chess960.
"""

from typing import Final, TypeAlias

from ..dialect import Int, inline
from .types import KING, KNIGHT, NO_PIECE_TYPE, PAWN, QUEEN, PieceType, Square

Move: TypeAlias = Int

NO_MOVE: Final[Move] = 0
EN_PASSANT: Final[Move] = PAWN << 12
CASTLING: Final[Move] = KING << 12
FLAG_MASK: Final[Move] = 7 << 12
NOISY: Final[Move] = 1 << 15
# The size of an array that is indexed by `from_to`, as a butterfly history is.
FROM_TO_COUNT: Final[Int] = 1 << 12

# Fifteen queens with 27 moves each, eight king steps and two castlings.
MAX_MOVES: Final[Int] = 15 * 27 + 8 + 2


@inline
def encode_move(origin: Square, target: Square, flags: Move) -> Move:
    return origin + target * 64 + flags


@inline
def from_square(move: Move) -> Square:
    return move & 63


@inline
def to_square(move: Move) -> Square:
    return move >> 6 & 63


@inline
def from_to(move: Move) -> Int:
    return move & (FROM_TO_COUNT - 1)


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
def promotion_of(move: Move) -> PieceType:
    flag = move >> 12 & 7
    return flag if KNIGHT <= flag <= QUEEN else NO_PIECE_TYPE
