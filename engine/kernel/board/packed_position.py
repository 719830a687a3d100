"""How Python describes a position to the kernel: a row of 64-bit words."""

from typing import Final

from ..dialect import U64, Array, Int, cast, copy, kernel, squares
from .bitboards import has_square
from .position import Position, put_piece
from .types import BLACK, KINDS, PAWN, WHITE, Square, piece_of
from .zobrist import BLACK_TO_MOVE_KEY, EN_PASSANT_KEYS, castling_key

# The first six words are the bitboards of the kinds, pawns first.
SETUP_BLACK_MEN: Final[Int] = 6
SETUP_BLACK_TO_MOVE: Final[Int] = 7
SETUP_CASTLING_ROOKS: Final[Int] = 8
SETUP_EN_PASSANT: Final[Int] = 9
SETUP_HALFMOVE_CLOCK: Final[Int] = 10
SETUP_WORDS: Final[Int] = 11

EMPTY_POSITION = Position()


@kernel
def set_up(pos: Position, setup: Array[U64]) -> None:
    """Safe for any arrangement of men. Only a legal one may then be surveyed and played."""
    copy(pos, EMPTY_POSITION)
    for kind in range(PAWN, KINDS):
        for square in squares(setup[kind - PAWN]):
            colour = BLACK if has_square(setup[SETUP_BLACK_MEN], square) else WHITE
            put_piece(pos, piece_of(colour, kind), square)
    pos.side = BLACK if setup[SETUP_BLACK_TO_MOVE] else WHITE
    pos.castling_rooks = setup[SETUP_CASTLING_ROOKS]
    pos.en_passant = cast(Square, setup[SETUP_EN_PASSANT])
    pos.halfmove_clock = cast(Int, setup[SETUP_HALFMOVE_CLOCK])
    pos.key ^= castling_key(pos.castling_rooks) ^ EN_PASSANT_KEYS[pos.en_passant]
    pos.key ^= BLACK_TO_MOVE_KEY if pos.side == BLACK else 0


@kernel
def describe(pos: Position, setup: Array[U64]) -> None:
    """The reverse of `set_up`."""
    for kind in range(PAWN, KINDS):
        setup[kind - PAWN] = pos.kinds[kind]
    setup[SETUP_BLACK_MEN] = pos.colours[BLACK]
    setup[SETUP_BLACK_TO_MOVE] = pos.side
    setup[SETUP_CASTLING_ROOKS] = pos.castling_rooks
    setup[SETUP_EN_PASSANT] = pos.en_passant
    setup[SETUP_HALFMOVE_CLOCK] = pos.halfmove_clock
