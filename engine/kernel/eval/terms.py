"""The index of each term's first weight. `engine/data/terms.toml` describes the terms."""

from typing import Final, TypeAlias

from ..dialect import Int

Weight: TypeAlias = Int

# Material.
PAWN_VALUE: Final[Weight] = 0
KNIGHT_VALUE: Final[Weight] = PAWN_VALUE + 1
BISHOP_VALUE: Final[Weight] = KNIGHT_VALUE + 1
ROOK_VALUE: Final[Weight] = BISHOP_VALUE + 1
QUEEN_VALUE: Final[Weight] = ROOK_VALUE + 1
BISHOP_PAIR: Final[Weight] = QUEEN_VALUE + 1
KNIGHT_IMBALANCE: Final[Weight] = BISHOP_PAIR + 1
ROOK_IMBALANCE: Final[Weight] = KNIGHT_IMBALANCE + 1

# Piece-square tables, by piece type and then by square.
PAWN_PLACEMENT: Final[Weight] = ROOK_IMBALANCE + 1
KNIGHT_PLACEMENT: Final[Weight] = PAWN_PLACEMENT + 64
BISHOP_PLACEMENT: Final[Weight] = KNIGHT_PLACEMENT + 64
ROOK_PLACEMENT: Final[Weight] = BISHOP_PLACEMENT + 64
QUEEN_PLACEMENT: Final[Weight] = ROOK_PLACEMENT + 64
KING_PLACEMENT: Final[Weight] = QUEEN_PLACEMENT + 64
KING_ACTIVITY: Final[Weight] = KING_PLACEMENT + 64

# Pieces.
KNIGHT_MOBILITY: Final[Weight] = KING_ACTIVITY + 64
BISHOP_MOBILITY: Final[Weight] = KNIGHT_MOBILITY + 9
ROOK_MOBILITY: Final[Weight] = BISHOP_MOBILITY + 14
QUEEN_MOBILITY: Final[Weight] = ROOK_MOBILITY + 15
OUTPOST: Final[Weight] = QUEEN_MOBILITY + 28
MINOR_BEHIND_PAWN: Final[Weight] = OUTPOST + 2
BAD_BISHOP: Final[Weight] = MINOR_BEHIND_PAWN + 1
LONG_DIAGONAL: Final[Weight] = BAD_BISHOP + 2
ROOK_OPEN_FILE: Final[Weight] = LONG_DIAGONAL + 1
ROOK_HALF_OPEN_FILE: Final[Weight] = ROOK_OPEN_FILE + 1
ROOK_SEVENTH_RANK: Final[Weight] = ROOK_HALF_OPEN_FILE + 1

# Pawns.
ISOLATED_PAWN: Final[Weight] = ROOK_SEVENTH_RANK + 1
DOUBLED_PAWN: Final[Weight] = ISOLATED_PAWN + 2
BACKWARD_PAWN: Final[Weight] = DOUBLED_PAWN + 1
PAWN_PHALANX: Final[Weight] = BACKWARD_PAWN + 2
PAWN_CHAIN: Final[Weight] = PAWN_PHALANX + 8
CANDIDATE_PASSER: Final[Weight] = PAWN_CHAIN + 8
PASSED_PAWN: Final[Weight] = CANDIDATE_PASSER + 8
PASSER_BLOCKED: Final[Weight] = PASSED_PAWN + 8
PASSER_HELD_UP: Final[Weight] = PASSER_BLOCKED + 8
PASSER_FREE_PATH: Final[Weight] = PASSER_HELD_UP + 8
ROOK_BEHIND_PASSER: Final[Weight] = PASSER_FREE_PATH + 8

# King.
PAWN_SHELTER: Final[Weight] = ROOK_BEHIND_PASSER + 1
KING_OPEN_FILE: Final[Weight] = PAWN_SHELTER + 42
PAWN_STORM: Final[Weight] = KING_OPEN_FILE + 2
BLOCKED_STORM: Final[Weight] = PAWN_STORM + 21
KING_DEFENDERS: Final[Weight] = BLOCKED_STORM + 7
KING_ATTACKERS: Final[Weight] = KING_DEFENDERS + 2
KING_ZONE_PRESSURE: Final[Weight] = KING_ATTACKERS + 2
WEAK_KING_SQUARES: Final[Weight] = KING_ZONE_PRESSURE + 8
SAFE_CHECK: Final[Weight] = WEAK_KING_SQUARES + 1
COVERED_CHECK: Final[Weight] = SAFE_CHECK + 8
KING_EXPOSURE: Final[Weight] = COVERED_CHECK + 1

# Threats.
HANGING_PIECE: Final[Weight] = KING_EXPOSURE + 2
PAWN_THREAT: Final[Weight] = HANGING_PIECE + 5
MINOR_THREAT: Final[Weight] = PAWN_THREAT + 4
ROOK_THREAT: Final[Weight] = MINOR_THREAT + 5
PAWN_PUSH_THREAT: Final[Weight] = ROOK_THREAT + 5
QUEEN_HARASSMENT: Final[Weight] = PAWN_PUSH_THREAT + 1
DOUBLE_ATTACK: Final[Weight] = QUEEN_HARASSMENT + 2

# Space.
CENTRE_CONTROL: Final[Weight] = DOUBLE_ATTACK + 1
SPACE: Final[Weight] = CENTRE_CONTROL + 1
RESTRICTION: Final[Weight] = SPACE + 1

# Endgame.
KING_ESCORTS_PASSER: Final[Weight] = RESTRICTION + 1
KING_STOPS_PASSER: Final[Weight] = KING_ESCORTS_PASSER + 8
KING_NEAR_PAWNS: Final[Weight] = KING_STOPS_PASSER + 8
UNSTOPPABLE_PASSER: Final[Weight] = KING_NEAR_PAWNS + 1
KING_AND_PAWN_WIN: Final[Weight] = UNSTOPPABLE_PASSER + 1
BARE_KING: Final[Weight] = KING_AND_PAWN_WIN + 1
BARE_KING_EDGE: Final[Weight] = BARE_KING + 1
BARE_KING_CORNER: Final[Weight] = BARE_KING_EDGE + 1
BARE_KING_APPROACH: Final[Weight] = BARE_KING_CORNER + 1

# Scaling weights are not added. At most one applies, and it takes away that many 128ths of the
# leader's advantage.
KING_AND_PAWN_DRAW: Final[Weight] = BARE_KING_APPROACH + 1
WRONG_ROOK_PAWN: Final[Weight] = KING_AND_PAWN_DRAW + 1
NO_MATING_FORCE: Final[Weight] = WRONG_ROOK_PAWN + 1
NO_PAWNS: Final[Weight] = NO_MATING_FORCE + 1
OPPOSITE_BISHOPS: Final[Weight] = NO_PAWNS + 2
FEW_PAWNS: Final[Weight] = OPPOSITE_BISHOPS + 4

WEIGHT_COUNT: Final[Weight] = FEW_PAWNS + 10
# A weight that is always zero.
NO_SCALING: Final[Weight] = WEIGHT_COUNT

FULL_PHASE: Final[Int] = 24
FULL_SCALE: Final[Int] = 128
