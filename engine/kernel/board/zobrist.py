"""Zobrist keys, the same in every build."""

from typing import Final

from ..dialect import U64, array, inline, kernel, squares
from .bitboards import ALL_SQUARES
from .counters import COUNTER_BITS
from .types import PIECES, SQUARES, Bitboard, Key

SPLITMIX_STEP: Final[U64] = 0x9E3779B97F4A7C15
SPLITMIX_FIRST: Final[U64] = 0xBF58476D1CE4E5B9
SPLITMIX_SECOND: Final[U64] = 0x94D049BB133111EB

BLACK_TO_MOVE_KEY: Final[Key] = 0x7A65_6974_6E6F_7421

PIECE_KEYS = array(Key, PIECES, SQUARES)
CASTLING_KEYS = array(Key, SQUARES)
EN_PASSANT_KEYS = array(Key, SQUARES)
PROMOTED_KEYS = array(Key, SQUARES)
COUNTER_KEYS = array(Key, COUNTER_BITS)


@inline
def splitmix64(seed: U64) -> U64:
    """Return the output of the SplitMix64 generator at this step."""
    mixed = seed * SPLITMIX_STEP & ALL_SQUARES
    mixed = (mixed ^ mixed >> 30) * SPLITMIX_FIRST & ALL_SQUARES
    mixed = (mixed ^ mixed >> 27) * SPLITMIX_SECOND & ALL_SQUARES
    return mixed ^ mixed >> 31


@inline
def castling_key(rooks: Bitboard) -> Key:
    key: Key = 0
    for square in squares(rooks):
        key ^= CASTLING_KEYS[square]
    return key


@kernel
def init_zobrist_keys() -> None:
    """NO_PIECE and NO_EN_PASSANT keep the key 0, so they can be hashed without a test."""
    for square in range(SQUARES):
        for piece in range(1, PIECES):
            PIECE_KEYS[piece][square] = splitmix64(piece * SQUARES + square)
        CASTLING_KEYS[square] = splitmix64(PIECES * SQUARES + square)
        EN_PASSANT_KEYS[square] = splitmix64(square)
        PROMOTED_KEYS[square] = splitmix64((PIECES + 1) * SQUARES + square)
    for index in range(COUNTER_BITS):
        COUNTER_KEYS[index] = splitmix64((PIECES + 2) * SQUARES + index)


init_zobrist_keys()
