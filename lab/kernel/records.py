"""Reads and writes the position in a sample. `lab.samples.shards` gives the records' types."""

from typing import Final

from engine.kernel.board.packed_position import EMPTY_POSITION
from engine.kernel.board.position import Position, occupied_squares, put_piece
from engine.kernel.board.variant import HAS_COUNTERS, STANDARD, VARIANT
from engine.kernel.dialect import U8, U64, Array, Int, cast, copy, inline, squares, tail

# These are offsets in bytes. The occupied squares come first.
COUNTERS_AT: Final[Int] = 8
PIECES_AT: Final[Int] = 8 if VARIANT == STANDARD else 16
MOST_PIECES: Final[Int] = 32 if VARIANT == STANDARD else 52
SIDE_AT: Final[Int] = PIECES_AT + (MOST_PIECES >> 1) + 3
RECORD_BYTES: Final[Int] = SIDE_AT + (1 if VARIANT == STANDARD else 2)


@inline
def read_word(octets: Array[U8]) -> U64:
    """A record's words are not aligned."""
    word: U64 = 0
    for index in range(8):
        word |= cast(U64, octets[index]) << 8 * index
    return word


@inline
def write_word(octets: Array[U8], word: U64) -> None:
    for index in range(8):
        octets[index] = word >> 8 * index & 255


@inline
def read_record(pos: Position, record: Array[U8]) -> None:
    copy(pos, EMPTY_POSITION)
    index = 0
    for square in squares(read_word(record)):
        put_piece(pos, record[PIECES_AT + (index >> 1)] >> 4 * (index & 1) & 15, square)
        index += 1
    pos.side = record[SIDE_AT]
    if HAS_COUNTERS:
        pos.counters = read_word(tail(record, COUNTERS_AT))


@inline
def write_record(record: Array[U8], pos: Position) -> None:
    """The record must be all zeros."""
    write_word(record, occupied_squares(pos))
    index = 0
    for square in squares(occupied_squares(pos)):
        record[PIECES_AT + (index >> 1)] |= pos.board[square] << 4 * (index & 1)
        index += 1
    record[SIDE_AT] = pos.side
    if HAS_COUNTERS:
        write_word(tail(record, COUNTERS_AT), pos.counters)
