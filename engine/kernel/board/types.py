"""Colours, pieces, squares and scores. Piece types and squares are numbered as in python-chess."""

from typing import Final, TypeAlias

from ..dialect import U64, Int, inline

Bitboard: TypeAlias = U64
Key: TypeAlias = U64
Colour: TypeAlias = Int
PieceType: TypeAlias = Int
Piece: TypeAlias = Int
Square: TypeAlias = Int
Score: TypeAlias = Int
Outcome: TypeAlias = Int

WHITE: Final[Colour] = 0
BLACK: Final[Colour] = 1
COLOURS: Final[Int] = 2

NO_PIECE_TYPE: Final[PieceType] = 0
PAWN: Final[PieceType] = 1
KNIGHT: Final[PieceType] = 2
BISHOP: Final[PieceType] = 3
ROOK: Final[PieceType] = 4
QUEEN: Final[PieceType] = 5
KING: Final[PieceType] = 6
PIECE_TYPES: Final[Int] = 7

# A piece is its type, plus 8 if it is black.
NO_PIECE: Final[Piece] = 0
PIECES: Final[Int] = 8 + PIECE_TYPES

SQUARES: Final[Int] = 64

MAX_PLY: Final[Int] = 128
# In plies. No repetition reaches further back than this either.
FIFTY_MOVES: Final[Int] = 100
# Crazyhouse has no irreversible move, so the search for a repetition stops here.
CRAZYHOUSE_REPETITION_PLIES: Final[Int] = 40

# How a position stands by the rules, for the side to move.
LOST: Final[Outcome] = -1
DRAWN: Final[Outcome] = 0
WON: Final[Outcome] = 1
UNDECIDED: Final[Outcome] = 2

DRAW: Final[Score] = 0
MAX_EVAL: Final[Score] = 20_000
MATE: Final[Score] = 32_000
# Scores at or past this are mates, or a variant's other wins: MATE, less the plies to it.
MATE_BOUND: Final[Score] = MATE - 1000
INFINITE: Final[Score] = MATE + 1
NO_SCORE: Final[Score] = MATE + 2


@inline
def piece_of(colour: Colour, piece_type: PieceType) -> Piece:
    return colour << 3 | piece_type


@inline
def type_of(piece: Piece) -> PieceType:
    return piece & 7


@inline
def colour_of(piece: Piece) -> Colour:
    return piece >> 3


@inline
def file_of(square: Square) -> Int:
    return square & 7


@inline
def rank_of(square: Square) -> Int:
    return square >> 3


@inline
def relative_square(colour: Colour, square: Square) -> Square:
    """Return the square from `colour`'s side: for Black, it is flipped vertically."""
    return square ^ colour * 56


@inline
def relative_rank(colour: Colour, square: Square) -> Int:
    """Return the square's rank, counted from 0 at `colour`'s back rank."""
    return rank_of(relative_square(colour, square))


@inline
def pawn_push(colour: Colour) -> Int:
    return 8 - 16 * colour


@inline
def is_mate(score: Score) -> bool:
    return abs(score) >= MATE_BOUND
