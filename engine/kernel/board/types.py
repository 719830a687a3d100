"""Colours, pieces, squares and scores. Kinds and squares are numbered as in python-chess."""

from typing import Final, TypeAlias

from ..dialect import U64, Int, inline

Bitboard: TypeAlias = U64
Key: TypeAlias = U64
Colour: TypeAlias = Int
Kind: TypeAlias = Int
Piece: TypeAlias = Int
Square: TypeAlias = Int
Score: TypeAlias = Int

WHITE: Final[Colour] = 0
BLACK: Final[Colour] = 1
COLOURS: Final[Int] = 2

NO_KIND: Final[Kind] = 0
PAWN: Final[Kind] = 1
KNIGHT: Final[Kind] = 2
BISHOP: Final[Kind] = 3
ROOK: Final[Kind] = 4
QUEEN: Final[Kind] = 5
KING: Final[Kind] = 6
KINDS: Final[Int] = 7

# A piece is its kind, plus 8 if it is black.
NO_PIECE: Final[Piece] = 0
PIECES: Final[Int] = 8 + KINDS

SQUARES: Final[Int] = 64

MAX_PLY: Final[Int] = 128
# In plies. No repetition reaches further back than this either.
FIFTY_MOVES: Final[Int] = 100

DRAW: Final[Score] = 0
MAX_EVALUATION: Final[Score] = 20_000
MATE: Final[Score] = 32_000
# Scores at or past this are mates: MATE, less the plies to it.
MATE_BOUND: Final[Score] = MATE - 1000
INFINITE: Final[Score] = MATE + 1
NO_SCORE: Final[Score] = MATE + 2


@inline
def piece_of(colour: Colour, kind: Kind) -> Piece:
    return colour << 3 | kind


@inline
def kind_of(piece: Piece) -> Kind:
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
def seen_by(colour: Colour, square: Square) -> Square:
    """The square as if `colour` were White."""
    return square ^ colour * 56


@inline
def rank_for(colour: Colour, square: Square) -> Int:
    """From 0, on `colour`'s own back rank."""
    return rank_of(seen_by(colour, square))


@inline
def pawn_step(colour: Colour) -> Int:
    return 8 - 16 * colour


@inline
def is_mate(score: Score) -> bool:
    return abs(score) >= MATE_BOUND
