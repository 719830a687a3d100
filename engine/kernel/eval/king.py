"""King safety: placement, pawn shelter, pawn storms and attacks on the king zone."""

from typing import Final

from ..board.attacks import KING_ATTACKS, KING_ZONES, KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..board.bitboards import RANK_1, bit, file_mask, front_span, king_attacks, rearmost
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
    pawn_push,
    rank_of,
    relative_square,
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
from .trace import EvalInfo, add_if_any, add_per_square, add_term

SHELTER_RANKS: Final[Int] = 7


@inline
def evaluate_shelter_file(info: EvalInfo, pos: Position, us: Colour, file: Int) -> None:
    king = info.kings[us]
    king_rank = RANK_1 << (king & 56)
    pawns = file_mask(file) & pos.by_type[PAWN] & (king_rank | front_span(us, king_rank))
    ours = pawns & pos.by_colour[us]
    theirs = pawns & ~ours
    # The king's own file, the one towards the centre, or the one towards the edge.
    is_inner = abs(2 * file - 7) < abs(2 * file_of(king) - 7)
    row = SHELTER_RANKS * (0 if file == file_of(king) else 1 if is_inner else 2)
    if ours:
        shield = rearmost(us, ours)
        is_on_wing = not 3 <= file_of(king) <= 4
        shelter = PAWN_SHELTER + 3 * SHELTER_RANKS * is_on_wing
        add_term(info, us, shelter + row + abs(rank_of(shield) - rank_of(king)), 1, bit(shield))
    else:
        add_term(info, us, KING_OPEN_FILE + (theirs == 0), 1, bit((king & 56) + file))
    if theirs:
        storm = rearmost(us, theirs)
        gap = abs(rank_of(storm) - rank_of(king))
        is_blocked = ours & bit(storm - pawn_push(us)) != 0
        add_term(info, us, (BLOCKED_STORM if is_blocked else PAWN_STORM + row) + gap, 1, bit(storm))


@inline
def steps_to_touch(king: Square, pawns: Bitboard) -> Int:
    """Count the king moves needed to stand next to one of the pawns, or 0 without pawns."""
    reach = KING_ATTACKS[king]
    steps = 0
    while pawns and not reach & pawns:
        reach |= king_attacks(reach)
        steps += 1
    return steps


@inline
def evaluate_king_and_pawns(info: EvalInfo, pos: Position, us: Colour) -> None:
    """This reads only the pawns and our king, so the pawn hash can hold the result."""
    king = info.kings[us]
    add_term(info, us, KING_PLACEMENT + relative_square(us, king), 1, bit(king))
    add_term(info, us, KING_ACTIVITY + relative_square(us, king), 1, bit(king))
    middle_file = max(1, min(file_of(king), 6))
    for file in range(middle_file - 1, middle_file + 2):
        evaluate_shelter_file(info, pos, us, file)

    steps = steps_to_touch(king, pieces_of(pos, us, PAWN))
    steps += steps_to_touch(king, pieces_of(pos, us ^ 1, PAWN))
    add_term(info, us, KING_NEAR_PAWNS, -steps, bit(king))


@inline
def evaluate_king_attack(info: EvalInfo, pos: Position, us: Colour) -> None:
    """Score our attack on their king. The attack maps must be complete."""
    them = us ^ 1
    king = info.kings[them]
    ours = info.attacked_by[us]
    theirs = info.attacked_by[them]
    has_queen = pieces_of(pos, us, QUEEN) != 0
    attackers = popcount(info.king_attackers[us])
    pairs_of_attackers = attackers * (attackers - 1) >> 1
    add_term(info, us, KING_ATTACKERS + has_queen, pairs_of_attackers, info.king_attackers[us])

    # Neither a king nor a queen can afford to recapture on a square that is attacked again.
    poorly_defended = ~info.attacked[them] | theirs[KING] | theirs[QUEEN]
    weak = info.attacked[us] & ~info.attacked_twice[them] & poorly_defended
    weak_at_king = weak & KING_ZONES[king]
    add_term(info, us, WEAK_KING_SQUARES, attackers * popcount(weak_at_king), weak_at_king)

    occupied = occupied_squares(pos)
    diagonals = bishop_attacks(king, occupied)
    straights = rook_attacks(king, occupied)
    lines = diagonals | straights
    safe = ~pos.by_colour[us] & (~info.attacked[them] | weak & info.attacked_twice[us])
    knight_checks = KNIGHT_ATTACKS[king] & ours[KNIGHT]
    bishop_checks = diagonals & ours[BISHOP]
    rook_checks = straights & ours[ROOK]
    safe_check = SAFE_CHECK + (4 if attackers >= 2 else 0)
    add_per_square(info, us, safe_check, knight_checks & safe)
    add_per_square(info, us, safe_check + 1, bishop_checks & safe)
    add_if_any(info, us, safe_check + 2, rook_checks & safe)
    add_per_square(info, us, safe_check + 3, lines & ours[QUEEN] & safe & ~theirs[QUEEN])
    covered = (knight_checks | bishop_checks | rook_checks) & ~safe & ~pos.by_colour[us]
    add_per_square(info, us, COVERED_CHECK, covered)
    add_term(info, them, KING_EXPOSURE + has_queen, popcount(lines & ~occupied), bit(king))
