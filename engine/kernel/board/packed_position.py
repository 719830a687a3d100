"""A position as a row of 64-bit words, which is how it passes between Python and the kernel."""

from typing import Final

from ..dialect import U64, Array, Int, cast, copy, kernel, squares
from .bitboards import has_square
from .position import Position, put_piece, toggle_counter_bit, toggle_promoted
from .types import BLACK, PAWN, PIECE_TYPES, WHITE, Square, piece_of
from .variant import CRAZYHOUSE, HAS_COUNTERS, STANDARD, VARIANT
from .zobrist import BLACK_TO_MOVE_KEY, EN_PASSANT_KEYS, castling_key

# The first six words are the bitboards of the piece types, pawns first.
PACKED_BLACK_PIECES: Final[Int] = 6
PACKED_BLACK_TO_MOVE: Final[Int] = 7
PACKED_CASTLING_ROOKS: Final[Int] = 8
PACKED_EN_PASSANT: Final[Int] = 9
PACKED_HALFMOVE_CLOCK: Final[Int] = 10
# A position of standard chess ends before these two.
PACKED_COUNTERS: Final[Int] = 11
PACKED_PROMOTED: Final[Int] = 12
PACKED_WORDS: Final[Int] = PACKED_COUNTERS if VARIANT == STANDARD else PACKED_PROMOTED + 1

EMPTY_POSITION = Position()


@kernel
def unpack_position(pos: Position, packed: Array[U64]) -> None:
    """Set up `pos`. Any arrangement can be evaluated, but only a legal one can be searched."""
    copy(pos, EMPTY_POSITION)
    for piece_type in range(PAWN, PIECE_TYPES):
        for square in squares(packed[piece_type - PAWN]):
            colour = BLACK if has_square(packed[PACKED_BLACK_PIECES], square) else WHITE
            put_piece(pos, piece_of(colour, piece_type), square)
    pos.side = BLACK if packed[PACKED_BLACK_TO_MOVE] else WHITE
    pos.castling_rooks = packed[PACKED_CASTLING_ROOKS]
    pos.en_passant = cast(Square, packed[PACKED_EN_PASSANT])
    pos.halfmove_clock = cast(Int, packed[PACKED_HALFMOVE_CLOCK])
    pos.key ^= castling_key(pos.castling_rooks) ^ EN_PASSANT_KEYS[pos.en_passant]
    pos.key ^= BLACK_TO_MOVE_KEY if pos.side == BLACK else 0
    if HAS_COUNTERS:
        for index in squares(packed[PACKED_COUNTERS]):
            toggle_counter_bit(pos, index)
    if VARIANT == CRAZYHOUSE:
        for square in squares(packed[PACKED_PROMOTED]):
            toggle_promoted(pos, square)


@kernel
def pack_position(pos: Position, packed: Array[U64]) -> None:
    """Write `pos` in the form that `unpack_position` reads."""
    for piece_type in range(PAWN, PIECE_TYPES):
        packed[piece_type - PAWN] = pos.by_type[piece_type]
    packed[PACKED_BLACK_PIECES] = pos.by_colour[BLACK]
    packed[PACKED_BLACK_TO_MOVE] = pos.side
    packed[PACKED_CASTLING_ROOKS] = pos.castling_rooks
    packed[PACKED_EN_PASSANT] = pos.en_passant
    packed[PACKED_HALFMOVE_CLOCK] = pos.halfmove_clock
    if VARIANT != STANDARD:
        packed[PACKED_COUNTERS] = pos.counters if HAS_COUNTERS else 0
        packed[PACKED_PROMOTED] = pos.promoted if VARIANT == CRAZYHOUSE else 0
