"""The network's shape and units, which the kernel, the file reader and the trainer agree on."""

from typing import Final

from ..dialect import Int

# An input is 128 * (kind - 1) + 64 * (it is the enemy's) + square, as one side sees the board.
INPUTS: Final[Int] = 768
# Each side sees its own back rank first, and its king on the queenside.
BLACK_VIEW: Final[Int] = 64 | 56
MIRRORED_VIEW: Final[Int] = 7

# The hidden layer is a whole number of blocks, and a block a whole number of vectors.
BLOCK: Final[Int] = 128
MAX_HIDDEN: Final[Int] = 8 * BLOCK
# Each serves four counts of men, from 1-4 to 29-32.
OUTPUTS: Final[Int] = 8

# What stands for 1 in the hidden layer, and in the output weights.
HIDDEN_ONE: Final[Int] = 255
OUTPUT_ONE: Final[Int] = 64
# A hidden unit times its output weight must fit 16 bits.
MAX_OUTPUT_WEIGHT: Final[Int] = 127
CENTIPAWNS_PER_UNIT: Final[Int] = 256
