"""The pockets of Crazyhouse and the checks of Three-check, as one word of unary counters.

White has the low 32 bits, and Black the high. A count of n sets its field's n lowest bits, so each
bit can have a Zobrist key and be an input of the NNUE.
"""

from typing import Final

from ..dialect import U64, Int, inline
from .types import Colour

COUNTER_BITS: Final[Int] = 64
COUNTER_BITS_PER_SIDE: Final[Int] = 32
# A pocket's field is indexed by its piece type, and has room for all 16 pawns, 4 knights, 4
# bishops, 4 rooks or 2 queens.
CHECKS_GIVEN: Final[Int] = 0
COUNTER_FIELDS: Final[tuple[U64, ...]] = (0x7, 0xFFFF, 0xF << 16, 0xF << 20, 0xF << 24, 0x3 << 28)


@inline
def counter_field(colour: Colour, counter: Int) -> U64:
    return COUNTER_FIELDS[counter] << COUNTER_BITS_PER_SIDE * colour
