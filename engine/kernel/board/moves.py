"""A move in 16 bits: the from square, the to square, a flag, and whether it is noisy.

A noisy move is a capture or a promotion. The flag is the piece type promoted to, or one of those
named below. Castling is encoded as the king taking its own rook, which also serves Chess960. A drop
has its piece type in place of the from square.
"""

from typing import Final, TypeAlias

from ..dialect import Int, inline
from .types import KING, KNIGHT, NO_PIECE_TYPE, PAWN, QUEEN, PieceType, Square
from .variant import ANTICHESS, CRAZYHOUSE, HORDE, VARIANT

Move: TypeAlias = Int

NO_MOVE: Final[Move] = 0
EN_PASSANT: Final[Move] = PAWN << 12
CASTLING: Final[Move] = KING << 12
FLAG_MASK: Final[Move] = 7 << 12
NOISY: Final[Move] = 1 << 15
# These share the last flag, and differ in being noisy.
DROP: Final[Move] = FLAG_MASK
KING_PROMOTION: Final[Move] = FLAG_MASK | NOISY
# The size of an array that is indexed by `from_to`, as a butterfly history is.
FROM_TO_COUNT: Final[Int] = 1 << 12

# Fifteen queens with 27 moves each, eight king steps and two castlings.
MAX_MOVES_WITH_KING: Final[Int] = 15 * 27 + 8 + 2
MAX_MOVES_WITHOUT_KING: Final[Int] = 16 * 27
# Up to 25 pieces have at most 25 * 27 moves. More leave at most 38 squares to move to. Each is
# reached along eight lines and by eight knights, and each on the last rank by nine more promotions.
MAX_MOVES_OF_MANY_PIECES: Final[Int] = 38 * 16 + 8 * 9
MAX_DROPS: Final[Int] = 5 * 62
MAX_MOVES: Final[Int] = (
    MAX_MOVES_OF_MANY_PIECES + MAX_DROPS
    if VARIANT == CRAZYHOUSE
    else MAX_MOVES_OF_MANY_PIECES
    if VARIANT == HORDE
    else MAX_MOVES_WITHOUT_KING
    if VARIANT == ANTICHESS
    else MAX_MOVES_WITH_KING
)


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
def is_drop(move: Move) -> bool:
    return VARIANT == CRAZYHOUSE and move & (FLAG_MASK | NOISY) == DROP


@inline
def dropped_type(move: Move) -> PieceType:
    return from_square(move)


@inline
def promotion_of(move: Move) -> PieceType:
    if VARIANT == ANTICHESS and move & (FLAG_MASK | NOISY) == KING_PROMOTION:
        return KING
    flag = move >> 12 & 7
    return flag if KNIGHT <= flag <= QUEEN else NO_PIECE_TYPE
