"""The NNUE's architecture and quantisation, shared by the kernel, the loader and the trainer.

768 features feed one hidden layer for each perspective. Both are activated by a squared clipped
ReLU (SCReLU), and one of eight output buckets turns them into a score. A variant with pockets or
checks to count has a further feature for each bit of its counters.
"""

from typing import Final

from ..dialect import Int

# A feature is 128 * (piece type - 1) + 64 * (the piece is the enemy's) + square.
FEATURES: Final[Int] = 768
# An orientation is XORed into a feature, so that each perspective has its own back rank first and
# its king on the queenside.
SWAPPED_ORIENTATION: Final[Int] = 64
BLACK_ORIENTATION: Final[Int] = SWAPPED_ORIENTATION | 56
MIRRORED_ORIENTATION: Final[Int] = 7

# The hidden layer is a whole number of blocks, and a block a whole number of vectors.
BLOCK: Final[Int] = 128
MAX_HIDDEN: Final[Int] = 8 * BLOCK
OUTPUT_BUCKETS: Final[Int] = 8

# Quantisation: QA represents 1.0 in the accumulator, and QB in the output weights.
QA: Final[Int] = 255
QB: Final[Int] = 64
# A hidden unit times its output weight must fit 16 bits.
MAX_OUTPUT_WEIGHT: Final[Int] = 127
CENTIPAWNS_PER_UNIT: Final[Int] = 256
