"""The NNUE's architectures and quantisation, shared by the kernel, the loader and the trainer.

Both have an accumulator for each perspective, and eight output buckets. A single-layer network
turns the accumulators straight into a score. A layered one, which serves standard chess alone, has
king buckets, and two small hidden layers before the score.
"""

from typing import Final

from ..dialect import Int

# A feature is 128 * (piece type - 1) + 64 * (the piece is the enemy's) + square. A variant with
# pockets or checks to count has a further feature for each bit of its counters.
FEATURES: Final[Int] = 768
# An orientation is XORed into a feature, so that each perspective has its own back rank first and
# its king on the queenside.
SWAPPED_ORIENTATION: Final[Int] = 64
BLACK_ORIENTATION: Final[Int] = SWAPPED_ORIENTATION | 56
MIRRORED_ORIENTATION: Final[Int] = 7
# Each king bucket has its own weights for every feature. The oriented king's square chooses it.
MAX_KING_BUCKETS: Final[Int] = 16
QUEENSIDE_SQUARES: Final[Int] = 32

# An accumulator is a whole number of blocks, and a block a whole number of vectors.
BLOCK: Final[Int] = 128
MAX_WIDTH: Final[Int] = 8 * BLOCK
OUTPUT_BUCKETS: Final[Int] = 8
CENTIPAWNS_PER_UNIT: Final[Int] = 256

# In a single-layer network, QA represents 1.0 in the accumulator, and QB in the output weights.
QA: Final[Int] = 255
QB: Final[Int] = 64
# A unit of the accumulator times its output weight must fit 16 bits.
MAX_OUTPUT_WEIGHT: Final[Int] = 127

# In a layered network, these are the bits after the point in the accumulator and the activations,
# in the hidden layers' weights, in their sums, and in the final weights.
ACTIVATION_BITS: Final[Int] = 7
WEIGHT_BITS: Final[Int] = 6
SUM_BITS: Final[Int] = ACTIVATION_BITS + WEIGHT_BITS
FINAL_WEIGHT_BITS: Final[Int] = 8
ONE: Final[Int] = 1 << ACTIVATION_BITS
FULL_ACTIVATION: Final[Int] = ONE - 1
MAX_NARROW_WEIGHT: Final[Int] = 127
MAX_ACTIVE_SUM: Final[Int] = (1 << SUM_BITS) - 1
# A hidden layer takes its inputs in groups of four, and computes 16 units at a time.
GROUP: Final[Int] = 4
FIRST_UNITS: Final[Int] = 16
SECOND_UNITS: Final[Int] = 2 * FIRST_UNITS
