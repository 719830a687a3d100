"""Sets of squares, with a1 as the lowest bit."""

from typing import Final

from ..dialect import Int, cast, inline
from ..intrinsics import highest_square, lowest_square
from .types import WHITE, Bitboard, Colour, Square, file_of

# Interpreted integers never wrap, so whatever could carry past 64 bits is masked with this.
ALL_SQUARES: Final[Bitboard] = (1 << 64) - 1

FILE_A: Final[Bitboard] = 0x0101010101010101
FILE_B: Final[Bitboard] = FILE_A << 1
FILE_H: Final[Bitboard] = FILE_A << 7
RANK_1: Final[Bitboard] = 0xFF
RANK_8: Final[Bitboard] = RANK_1 << 56
BACK_RANKS: Final[Bitboard] = RANK_1 | RANK_8
LIGHT_SQUARES: Final[Bitboard] = 0x55AA55AA55AA55AA
CENTRE: Final[Bitboard] = 0x0000001818000000
QUEENSIDE: Final[Bitboard] = 0x0F0F0F0F0F0F0F0F


@inline
def bit(square: Square) -> Bitboard:
    return cast(Bitboard, 1) << square


@inline
def has_square(bitboard: Bitboard, square: Square) -> bool:
    return bitboard >> square & 1 != 0


@inline
def has_several(bitboard: Bitboard) -> bool:
    return bitboard & (bitboard - 1) != 0


@inline
def relative_rank_mask(colour: Colour, number: Int) -> Bitboard:
    """Return the rank with this number, counted from 1 at `colour`'s back rank."""
    return RANK_1 << 8 * (number - 1 if colour == WHITE else 8 - number)


@inline
def double_push_ranks(colour: Colour) -> Bitboard:
    """Return the ranks that a double push passes. Only the horde has pawns behind the second."""
    return relative_rank_mask(colour, 2) | relative_rank_mask(colour, 3)


@inline
def forward(colour: Colour, bitboard: Bitboard) -> Bitboard:
    return bitboard << 8 & ALL_SQUARES if colour == WHITE else bitboard >> 8


@inline
def east(bitboard: Bitboard) -> Bitboard:
    return (bitboard & ~FILE_H) << 1


@inline
def west(bitboard: Bitboard) -> Bitboard:
    return (bitboard & ~FILE_A) >> 1


@inline
def beside(bitboard: Bitboard) -> Bitboard:
    return east(bitboard) | west(bitboard)


@inline
def pawn_attacks(colour: Colour, pawns: Bitboard) -> Bitboard:
    return beside(forward(colour, pawns))


@inline
def king_attacks(kings: Bitboard) -> Bitboard:
    row = kings | beside(kings)
    return beside(kings) | row << 8 & ALL_SQUARES | row >> 8


@inline
def front_span(colour: Colour, bitboard: Bitboard) -> Bitboard:
    """Every square in front of these, on their files."""
    if colour == WHITE:
        bitboard |= bitboard << 8
        bitboard |= bitboard << 16
        return (bitboard | bitboard << 32) << 8 & ALL_SQUARES
    bitboard |= bitboard >> 8
    bitboard |= bitboard >> 16
    return (bitboard | bitboard >> 32) >> 8


@inline
def file_mask(square: Square) -> Bitboard:
    return FILE_A << file_of(square)


@inline
def rearmost(colour: Colour, bitboard: Bitboard) -> Square:
    return lowest_square(bitboard) if colour == WHITE else highest_square(bitboard)
