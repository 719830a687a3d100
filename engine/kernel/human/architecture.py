"""The move predictor's shape and quantisation, shared by the kernel, the loader and the trainer.

    context = relu(board features + position inputs x W)                  once for the position
    hidden  = relu(move features + move inputs x W + context x W)         for each move
    logit   = relu(hidden x W) x W + (context x W) . (the move's keys)

A feature is a row of a table, and features are summed. An input is a number. A softmax over the
legal moves turns their logits into chances.
"""

from typing import Final

from ..dialect import Int

CONTEXT_WIDTH: Final[Int] = 128
HIDDEN_WIDTH: Final[Int] = 128
HEAD_WIDTH: Final[Int] = 64
KEY_WIDTH: Final[Int] = 32

# The length of a 10+0 game, as Lichess estimates it.
RAPID_SECONDS: Final[Int] = 600

# A position's record is its inputs and then its features. Unused places hold 0.
POSITION_INPUTS: Final[Int] = 32
# There are at most 32 pieces, and two features for each of the last four moves.
ACTIVE_BOARD_FEATURES: Final[Int] = 32 + 8
POSITION_RECORD: Final[Int] = POSITION_INPUTS + ACTIVE_BOARD_FEATURES
# A move's record is its inputs, its features and its keys.
MOVE_INPUTS: Final[Int] = 112
ACTIVE_MOVE_FEATURES: Final[Int] = 6
ACTIVE_KEYS: Final[Int] = 2
MOVE_RECORD: Final[Int] = MOVE_INPUTS + ACTIVE_MOVE_FEATURES + ACTIVE_KEYS

# Squares are seen from the side to move. A piece-square is one of its six piece types on a square.
PIECE_SQUARES: Final[Int] = 6 * 64
# An offset between two squares is the distance in files, and the signed distance in ranks.
OFFSETS: Final[Int] = 8 * 15

# Feature 0 stands for none. Then come the piece-squares, by side and by whether the piece is
# attacked, and then the from and to squares of the last four moves.
FIRST_PIECE_FEATURE: Final[Int] = 1
FIRST_RECENT_FEATURE: Final[Int] = FIRST_PIECE_FEATURE + 4 * PIECE_SQUARES
BOARD_FEATURES: Final[Int] = FIRST_RECENT_FEATURE + 8 * 64

FROM_FEATURES: Final[Int] = 0
TO_FEATURES: Final[Int] = FROM_FEATURES + PIECE_SQUARES
# These three are by piece type and offset: from the from square, their king, and their last move.
STEP_FEATURES: Final[Int] = TO_FEATURES + PIECE_SQUARES
KING_FEATURES: Final[Int] = STEP_FEATURES + 6 * OFFSETS
LAST_MOVE_FEATURES: Final[Int] = KING_FEATURES + 6 * OFFSETS
# The offset of the from square from our own last move.
OWN_MOVE_FEATURES: Final[Int] = LAST_MOVE_FEATURES + OFFSETS + 1
MOVE_FEATURES: Final[Int] = OWN_MOVE_FEATURES + OFFSETS + 1

# The keys are the piece-squares that a move leaves and reaches.
KEYS: Final[Int] = 2 * PIECE_SQUARES

HUMAN_PARAMETERS: Final[Int] = (
    (BOARD_FEATURES + POSITION_INPUTS + KEY_WIDTH) * CONTEXT_WIDTH
    + (POSITION_INPUTS + CONTEXT_WIDTH + MOVE_FEATURES + MOVE_INPUTS) * HIDDEN_WIDTH
    + KEYS * KEY_WIDTH
    + (HIDDEN_WIDTH + 2) * HEAD_WIDTH
)

# Quantisation: UNIT represents 1.0 in inputs, activations and logits, and WEIGHT_UNIT in weights.
UNIT: Final[Int] = 256
WEIGHT_SHIFT: Final[Int] = 11
WEIGHT_UNIT: Final[Int] = 1 << WEIGHT_SHIFT
# An activation is clipped to fit 16 bits, so no sum of products can overflow 64.
MAX_ACTIVATION: Final[Int] = 32_767
