"""Attacks on enemy men. These terms need every attack."""

from ..board.attacks import KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..board.bitboards import bit, forward, has_several, own_rank, pawn_attacks
from ..board.position import Position, occupied_squares, officers_of, pieces_of, straight_sliders
from ..board.types import BISHOP, KNIGHT, PAWN, QUEEN, ROOK, Bitboard, Colour, kind_of
from ..dialect import inline, squares
from .terms import (
    DOUBLE_ATTACK,
    HANGING_PIECE,
    MINOR_THREAT,
    PAWN_PUSH_THREAT,
    PAWN_THREAT,
    QUEEN_HARASSMENT,
    ROOK_THREAT,
    Weight,
)
from .trace import Tally, credit, credit_each


@inline
def firmly_held(tally: Tally, us: Colour) -> Bitboard:
    return tally.attacked_by[us][PAWN] | tally.attacked_twice[us] & ~tally.attacked_twice[us ^ 1]


@inline
def credit_victims(
    tally: Tally, pos: Position, us: Colour, on_a_pawn: Weight, victims: Bitboard
) -> None:
    for square in squares(victims):
        credit(tally, us, on_a_pawn + kind_of(pos.board[square]) - PAWN, 1, bit(square))


@inline
def assess_coming_threats(tally: Tally, pos: Position, us: Colour) -> None:
    """Those that one safe move would make."""
    them = us ^ 1
    ours = tally.attacked_by[us]
    occupied = occupied_squares(pos)
    pushes = forward(us, pieces_of(pos, us, PAWN)) & ~occupied
    pushes |= forward(us, pushes & own_rank(us, 3)) & ~occupied
    pushes &= ~tally.attacked_by[them][PAWN] & (tally.attacked[us] | ~tally.attacked[them])
    credit_each(tally, us, PAWN_PUSH_THREAT, pawn_attacks(us, pushes) & officers_of(pos, them))

    safe = ~pos.colours[us] & ~firmly_held(tally, them)
    for queen in squares(pieces_of(pos, them, QUEEN)):
        by_sliders = bishop_attacks(queen, occupied) & ours[BISHOP]
        by_sliders |= rook_attacks(queen, occupied) & ours[ROOK]
        credit_each(tally, us, QUEEN_HARASSMENT, KNIGHT_ATTACKS[queen] & ours[KNIGHT] & safe)
        credit_each(tally, us, QUEEN_HARASSMENT + 1, by_sliders & safe & tally.attacked_twice[us])


@inline
def assess_threats(tally: Tally, pos: Position, us: Colour) -> None:
    them = us ^ 1
    ours = tally.attacked_by[us]
    officers = officers_of(pos, them)
    pawns = pieces_of(pos, them, PAWN)
    by_minors = ours[KNIGHT] | ours[BISHOP]
    hanging = (officers | pawns) & tally.attacked[us] & ~tally.attacked[them]
    defended = (officers | pawns) & tally.attacked[them]
    weak = defended & ~firmly_held(tally, them)
    credit_victims(tally, pos, us, HANGING_PIECE, hanging)
    credit_victims(tally, pos, us, PAWN_THREAT - 1, defended & officers & ours[PAWN])
    credit_victims(tally, pos, us, MINOR_THREAT, (defended & officers | weak) & by_minors)
    credit_victims(tally, pos, us, ROOK_THREAT, (defended & pos.kinds[QUEEN] | weak) & ours[ROOK])

    by_lesser = ours[PAWN] | by_minors & straight_sliders(pos) | ours[ROOK] & pos.kinds[QUEEN]
    in_danger = officers & (by_lesser | hanging)
    credit(tally, us, DOUBLE_ATTACK, has_several(in_danger), in_danger)
    assess_coming_threats(tally, pos, us)
