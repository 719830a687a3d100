"""The king: where it stands, the pawns around it, and the attack on it."""

from typing import Final

from ..board.attacks import KING_ATTACKS, KING_ZONES, KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..board.bitboards import RANK_1, ahead_of, bit, file_through, king_attacks, rearmost
from ..board.position import Position, occupied_squares, pieces_of
from ..board.types import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Bitboard,
    Colour,
    Square,
    file_of,
    pawn_step,
    rank_of,
    seen_by,
)
from ..dialect import Int, inline
from ..intrinsics import popcount
from .terms import (
    BLOCKED_STORM,
    COVERED_CHECK,
    KING_ACTIVITY,
    KING_ATTACKERS,
    KING_EXPOSURE,
    KING_NEAR_PAWNS,
    KING_OPEN_FILE,
    KING_PLACEMENT,
    PAWN_SHELTER,
    PAWN_STORM,
    SAFE_CHECK,
    WEAK_KING_SQUARES,
)
from .trace import Tally, credit, credit_any, credit_each

SHELTER_RANKS: Final[Int] = 7


@inline
def assess_shelter_file(tally: Tally, pos: Position, us: Colour, file: Int) -> None:
    king = tally.kings[us]
    king_rank = RANK_1 << (king & 56)
    pawns = file_through(file) & pos.kinds[PAWN] & (king_rank | ahead_of(us, king_rank))
    ours = pawns & pos.colours[us]
    theirs = pawns & ~ours
    # The king's own file, the one towards the centre, or the one towards the edge.
    is_inner = abs(2 * file - 7) < abs(2 * file_of(king) - 7)
    row = SHELTER_RANKS * (0 if file == file_of(king) else 1 if is_inner else 2)
    if ours:
        shield = rearmost(us, ours)
        is_on_wing = not 3 <= file_of(king) <= 4
        table = PAWN_SHELTER + 3 * SHELTER_RANKS * is_on_wing
        credit(tally, us, table + row + abs(rank_of(shield) - rank_of(king)), 1, bit(shield))
    else:
        credit(tally, us, KING_OPEN_FILE + (theirs == 0), 1, bit((king & 56) + file))
    if theirs:
        storm = rearmost(us, theirs)
        gap = abs(rank_of(storm) - rank_of(king))
        is_blocked = ours & bit(storm - pawn_step(us)) != 0
        credit(tally, us, (BLOCKED_STORM if is_blocked else PAWN_STORM + row) + gap, 1, bit(storm))


@inline
def steps_to_touch(king: Square, pawns: Bitboard) -> Int:
    """The moves that a king needs to stand next to one of these pawns, and 0 if there is none."""
    reach = KING_ATTACKS[king]
    steps = 0
    while pawns and not reach & pawns:
        reach |= king_attacks(reach)
        steps += 1
    return steps


@inline
def assess_king_and_pawns(tally: Tally, pos: Position, us: Colour) -> None:
    """Reads only pawns and this king, so that it can be cached."""
    king = tally.kings[us]
    credit(tally, us, KING_PLACEMENT + seen_by(us, king), 1, bit(king))
    credit(tally, us, KING_ACTIVITY + seen_by(us, king), 1, bit(king))
    middle_file = max(1, min(file_of(king), 6))
    for file in range(middle_file - 1, middle_file + 2):
        assess_shelter_file(tally, pos, us, file)

    steps = steps_to_touch(king, pieces_of(pos, us, PAWN))
    steps += steps_to_touch(king, pieces_of(pos, us ^ 1, PAWN))
    credit(tally, us, KING_NEAR_PAWNS, -steps, bit(king))


@inline
def assess_king_attack(tally: Tally, pos: Position, us: Colour) -> None:
    """Our attack on their king. Needs every attack."""
    them = us ^ 1
    king = tally.kings[them]
    ours = tally.attacked_by[us]
    theirs = tally.attacked_by[them]
    has_queen = pieces_of(pos, us, QUEEN) != 0
    attackers = popcount(tally.king_attackers[us])
    pairs_of_attackers = attackers * (attackers - 1) >> 1
    credit(tally, us, KING_ATTACKERS + has_queen, pairs_of_attackers, tally.king_attackers[us])

    # Neither a king nor a queen can afford to recapture on a square that is attacked again.
    thinly_held = ~tally.attacked[them] | theirs[KING] | theirs[QUEEN]
    weak = tally.attacked[us] & ~tally.attacked_twice[them] & thinly_held
    weak_at_king = weak & KING_ZONES[king]
    credit(tally, us, WEAK_KING_SQUARES, attackers * popcount(weak_at_king), weak_at_king)

    occupied = occupied_squares(pos)
    diagonals = bishop_attacks(king, occupied)
    straights = rook_attacks(king, occupied)
    lines = diagonals | straights
    safe = ~pos.colours[us] & (~tally.attacked[them] | weak & tally.attacked_twice[us])
    knight_checks = KNIGHT_ATTACKS[king] & ours[KNIGHT]
    bishop_checks = diagonals & ours[BISHOP]
    rook_checks = straights & ours[ROOK]
    safe_check = SAFE_CHECK + (4 if attackers >= 2 else 0)
    credit_each(tally, us, safe_check, knight_checks & safe)
    credit_each(tally, us, safe_check + 1, bishop_checks & safe)
    credit_any(tally, us, safe_check + 2, rook_checks & safe)
    credit_each(tally, us, safe_check + 3, lines & ours[QUEEN] & safe & ~theirs[QUEEN])
    covered = (knight_checks | bishop_checks | rook_checks) & ~safe & ~pos.colours[us]
    credit_each(tally, us, COVERED_CHECK, covered)
    credit(tally, them, KING_EXPOSURE + has_queen, popcount(lines & ~occupied), bit(king))
