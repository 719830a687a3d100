"""The interpreted twins of intrinsics.h. The build takes their signatures and nothing else."""

import time

from .dialect import I8, I16, I64, U8, U64, Array, Int


def popcount(bits: U64) -> Int:
    assert bits >= 0
    return bits.bit_count()


def lowest_square(bits: U64) -> Int:
    assert bits > 0
    return (bits & -bits).bit_length() - 1


def highest_square(bits: U64) -> Int:
    assert bits > 0
    return bits.bit_length() - 1


def divide(dividend: Int, divisor: Int) -> Int:
    """Round towards zero, as C does. Python's `//` floors, which would favour one colour."""
    assert divisor > 0
    assert abs(dividend) < 2**31
    return dividend // divisor if dividend >= 0 else -(-dividend // divisor)


def prefetch(words: Array[U64]) -> None:
    """Start bringing the first word into the cache."""


def prefetch_i16(entry: Array[I16]) -> None:
    """Start bringing a 16-bit number into the cache."""


def gather_line(occupied: U64, line: U64, multiplier: U64) -> U64:
    """Return an index below 64 for the occupancy of up to six squares of a line.

    It uses PEXT where that is fast. Elsewhere a multiplication carries the squares to the top bits.
    """
    return ((occupied & line) * multiplier & (1 << 64) - 1) >> 58


def add_narrow(target: Array[I16], source: Array[I16], narrow: Array[I8], sign: I16) -> None:
    """Add or subtract 32 numbers of 8 bits. The sign is 1 or -1, and `target` may be `source`."""
    for index in range(32):
        target[index] = source[index] + sign * narrow[index]


def nonzero_groups(inputs: Array[U8]) -> U64:
    """Return a bit for each of 64 groups of four inputs, which is set unless all four are 0.

    Every input must be below 128.
    """
    assert all(inputs[index] < 128 for index in range(256))
    return sum({1 << index // 4 for index in range(256) if inputs[index]})


def add_group(sums: Array[Int], inputs: Array[U8], weights: Array[I8]) -> None:
    """Add to each of 16 sums the dot product of four inputs with its own four weights.

    Every input must be below 128, so that two products fit 16 bits.
    """
    assert all(inputs[index] < 128 for index in range(4))
    for index in range(64):
        sums[index // 4] += inputs[index % 4] * weights[index]


def read_shared(word: Array[I64]) -> I64:
    """Read a word that another thread may write, afresh each time."""
    return word[0]


def now_ns() -> I64:
    return time.clock_gettime_ns(time.CLOCK_MONOTONIC)


def has_slow_pext() -> bool:
    """AMD's processors before Zen 3 take hundreds of cycles for one PEXT."""
    return False


def has_slow_avx512() -> bool:
    """Intel's first cores with AVX-512, which lack VBMI2, lower their clock while using it."""
    return False


def x86_level() -> Int:
    """The best x86-64 level that the processor runs, of 1, 3 and 4; 0 on any other."""
    return 0
