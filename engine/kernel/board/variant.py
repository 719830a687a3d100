"""The variant that this build plays.

The build removes whatever lies behind a test of `VARIANT` that is false, so no variant pays for
another's rules.
"""

from typing import Final

from ..dialect import Int, built_variant

STANDARD: Final[Int] = 0
ANTICHESS: Final[Int] = 1
ATOMIC: Final[Int] = 2
CRAZYHOUSE: Final[Int] = 3
HORDE: Final[Int] = 4
KING_OF_THE_HILL: Final[Int] = 5
RACING_KINGS: Final[Int] = 6
THREE_CHECK: Final[Int] = 7

VARIANT: Final[Int] = built_variant()

HAS_COUNTERS: Final[bool] = VARIANT in (CRAZYHOUSE, THREE_CHECK)
