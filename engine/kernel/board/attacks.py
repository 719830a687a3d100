"""The squares that each piece attacks.

A slider's attacks are looked up one line at a time, indexed by the occupancy of the line's six
inner squares (kindergarten bitboards). That takes a sixth of the cache that magic bitboards do, and
needs no magic numbers on a processor without PEXT.
"""

from typing import Final

from ..dialect import U8, U64, Int, array, inline, kernel, squares
from ..intrinsics import gather_line
from .bitboards import BACK_RANKS, FILE_A, FILE_B, FILE_H, bit, king_attacks, pawn_attacks
from .types import (
    BISHOP,
    BLACK,
    COLOURS,
    KING,
    KNIGHT,
    ROOK,
    SQUARES,
    WHITE,
    Bitboard,
    PieceType,
    Square,
    file_of,
    rank_of,
)

ALONG_RANK: Final[Int] = 0
ALONG_FILE: Final[Int] = 1
ALONG_DIAGONAL: Final[Int] = 2
ALONG_ANTIDIAGONAL: Final[Int] = 3
LINES: Final[Int] = 4
LINE_FILE_STEP: Final[tuple[Int, ...]] = (1, 0, 1, -1)
LINE_RANK_STEP: Final[tuple[Int, ...]] = (0, 1, 1, 1)

# Multiplying by this diagonal turns the a-file's inner squares into the top six bits.
DIAGONAL_C2_H7: Final[Bitboard] = 0x0080402010080400

PAWN_ATTACKS = array(Bitboard, COLOURS, SQUARES)
KNIGHT_ATTACKS = array(Bitboard, SQUARES)
KING_ATTACKS = array(Bitboard, SQUARES)
# Nine squares around a king, moved inwards when it stands at an edge.
KING_ZONES = array(Bitboard, SQUARES)
LINE_BLOCKERS = array(Bitboard, SQUARES, LINES)
LINE_ATTACKS = array(Bitboard, SQUARES, LINES, 64)
# A slider's attacks on an empty board.
BISHOP_RAYS = array(Bitboard, SQUARES)
ROOK_RAYS = array(Bitboard, SQUARES)
# For two squares on a line, the squares strictly between them, and the whole line; else empty.
BETWEEN = array(Bitboard, SQUARES, SQUARES)
LINE_THROUGH = array(Bitboard, SQUARES, SQUARES)
# The Chebyshev distance, which is the number of king moves between two squares.
DISTANCE = array(U8, SQUARES, SQUARES)


@inline
def line_index(square: Square, line: Int, occupied: Bitboard) -> U64:
    multiplier = DIAGONAL_C2_H7 >> file_of(square) if line == ALONG_FILE else FILE_B
    return gather_line(occupied, LINE_BLOCKERS[square][line], multiplier)


@inline
def line_attacks(square: Square, line: Int, occupied: Bitboard) -> Bitboard:
    return LINE_ATTACKS[square][line][line_index(square, line, occupied)]


@inline
def bishop_attacks(square: Square, occupied: Bitboard) -> Bitboard:
    rising = line_attacks(square, ALONG_DIAGONAL, occupied)
    return rising | line_attacks(square, ALONG_ANTIDIAGONAL, occupied)


@inline
def rook_attacks(square: Square, occupied: Bitboard) -> Bitboard:
    return line_attacks(square, ALONG_RANK, occupied) | line_attacks(square, ALONG_FILE, occupied)


@inline
def piece_attacks(piece_type: PieceType, square: Square, occupied: Bitboard) -> Bitboard:
    """Return the attacks of any piece type but a pawn."""
    if piece_type == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if piece_type == KING:
        return KING_ATTACKS[square]
    attacks: Bitboard = 0
    if piece_type != ROOK:
        attacks |= bishop_attacks(square, occupied)
    if piece_type != BISHOP:
        attacks |= rook_attacks(square, occupied)
    return attacks


@kernel
def walk_line(origin: Square, line: Int, occupied: Bitboard) -> Bitboard:
    reached: Bitboard = 0
    for sign in range(-1, 2, 2):
        file = file_of(origin) + sign * LINE_FILE_STEP[line]
        rank = rank_of(origin) + sign * LINE_RANK_STEP[line]
        while 0 <= file < 8 and 0 <= rank < 8:
            reached |= bit(rank * 8 + file)
            if occupied & bit(rank * 8 + file):
                break
            file += sign * LINE_FILE_STEP[line]
            rank += sign * LINE_RANK_STEP[line]
    return reached


@kernel
def init_line_attacks(square: Square, line: Int) -> None:
    whole_line = walk_line(square, line, 0)
    # A piece at the end of a line blocks nothing.
    blockers = whole_line & ~(0 if line == ALONG_RANK else BACK_RANKS)
    blockers &= ~(0 if line == ALONG_FILE else FILE_A | FILE_H)
    LINE_BLOCKERS[square][line] = blockers
    subset: Bitboard = 0
    while True:
        attacks = walk_line(square, line, subset)
        LINE_ATTACKS[square][line][line_index(square, line, subset)] = attacks
        subset = (subset - blockers) & blockers
        if not subset:
            break
    for other in squares(whole_line):
        LINE_THROUGH[square][other] = whole_line | bit(square)
        towards_other = walk_line(square, line, bit(other))
        BETWEEN[square][other] = towards_other & walk_line(other, line, bit(square))


@kernel
def init_attacks() -> None:
    for square in range(SQUARES):
        here = bit(square)
        PAWN_ATTACKS[WHITE][square] = pawn_attacks(WHITE, here)
        PAWN_ATTACKS[BLACK][square] = pawn_attacks(BLACK, here)
        KING_ATTACKS[square] = king_attacks(here)
        for line in range(LINES):
            init_line_attacks(square, line)
        BISHOP_RAYS[square] = bishop_attacks(square, 0)
        ROOK_RAYS[square] = rook_attacks(square, 0)
        # A knight reaches the squares two steps away that a queen does not.
        queen_rays = BISHOP_RAYS[square] | ROOK_RAYS[square] | here
        KNIGHT_ATTACKS[square] = king_attacks(KING_ATTACKS[square]) & ~queen_rays
        centre = bit(8 * max(1, min(rank_of(square), 6)) + max(1, min(file_of(square), 6)))
        KING_ZONES[square] = king_attacks(centre) | centre
        for other in range(SQUARES):
            files = abs(file_of(square) - file_of(other))
            DISTANCE[square][other] = max(files, abs(rank_of(square) - rank_of(other)))


init_attacks()
