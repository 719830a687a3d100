"""Writes the numbers of a record, one after another."""

from typing import Final

from ..board.types import Score
from ..dialect import I16, Array, Int, inline, kernel, struct
from ..intrinsics import divide
from .architecture import UNIT

# The score that `soften` turns into a half.
HALF_WON: Final[Score] = 300


@struct
class Record:
    numbers: Array[I16]
    length: Int


@inline
def start_record(record: Record, numbers: Array[I16]) -> None:
    record.numbers = numbers
    record.length = 0


@inline
def add_number(record: Record, number: Int) -> None:
    record.numbers[record.length] = number
    record.length += 1


@inline
def add_flag(record: Record, flag: bool) -> None:
    add_number(record, UNIT if flag else 0)


@inline
def add_count(record: Record, count: Int, typical: Int) -> None:
    """Add a small count, scaled so that a typical one is 1.0."""
    add_number(record, divide(count * UNIT, typical))


@kernel
def squash(value: Int, half: Int) -> Int:
    """Map any value to between -1.0 and 1.0, and `half` to 0.5."""
    return divide(value * UNIT, abs(value) + half)


@inline
def add_squashed(record: Record, value: Int, half: Int) -> None:
    add_number(record, 2 * squash(value, half))


@inline
def soften(score: Score) -> Int:
    """Turn a score into something like winning chances, from -1.0 to 1.0."""
    return squash(score, HALF_WON)


@inline
def pad_record(record: Record, length: Int) -> None:
    while record.length < length:
        add_number(record, 0)
