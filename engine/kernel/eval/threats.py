"""Threats against enemy pieces and pawns. The attack maps must be complete."""

from ..board.attacks import KNIGHT_ATTACKS, bishop_attacks, rook_attacks
from ..board.bitboards import bit, forward, has_several, pawn_attacks, relative_rank_mask
from ..board.position import Position, non_pawns_of, occupied_squares, pieces_of, straight_sliders
from ..board.types import BISHOP, KNIGHT, PAWN, QUEEN, ROOK, Bitboard, Colour, type_of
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
from .trace import EvalInfo, add_per_square, add_term


@inline
def strongly_protected(info: EvalInfo, us: Colour) -> Bitboard:
    return info.attacked_by[us][PAWN] | info.attacked_twice[us] & ~info.attacked_twice[us ^ 1]


@inline
def add_per_victim(
    info: EvalInfo, pos: Position, us: Colour, on_a_pawn: Weight, victims: Bitboard
) -> None:
    for square in squares(victims):
        add_term(info, us, on_a_pawn + type_of(pos.board[square]) - PAWN, 1, bit(square))


@inline
def evaluate_coming_threats(info: EvalInfo, pos: Position, us: Colour) -> None:
    """Score the threats that one safe move would create."""
    them = us ^ 1
    ours = info.attacked_by[us]
    occupied = occupied_squares(pos)
    pushes = forward(us, pieces_of(pos, us, PAWN)) & ~occupied
    pushes |= forward(us, pushes & relative_rank_mask(us, 3)) & ~occupied
    pushes &= ~info.attacked_by[them][PAWN] & (info.attacked[us] | ~info.attacked[them])
    add_per_square(info, us, PAWN_PUSH_THREAT, pawn_attacks(us, pushes) & non_pawns_of(pos, them))

    safe = ~pos.by_colour[us] & ~strongly_protected(info, them)
    for queen in squares(pieces_of(pos, them, QUEEN)):
        by_sliders = bishop_attacks(queen, occupied) & ours[BISHOP]
        by_sliders |= rook_attacks(queen, occupied) & ours[ROOK]
        add_per_square(info, us, QUEEN_HARASSMENT, KNIGHT_ATTACKS[queen] & ours[KNIGHT] & safe)
        add_per_square(info, us, QUEEN_HARASSMENT + 1, by_sliders & safe & info.attacked_twice[us])


@inline
def evaluate_threats(info: EvalInfo, pos: Position, us: Colour) -> None:
    them = us ^ 1
    ours = info.attacked_by[us]
    non_pawns = non_pawns_of(pos, them)
    pawns = pieces_of(pos, them, PAWN)
    by_minors = ours[KNIGHT] | ours[BISHOP]
    hanging = (non_pawns | pawns) & info.attacked[us] & ~info.attacked[them]
    defended = (non_pawns | pawns) & info.attacked[them]
    weak = defended & ~strongly_protected(info, them)
    add_per_victim(info, pos, us, HANGING_PIECE, hanging)
    add_per_victim(info, pos, us, PAWN_THREAT - 1, defended & non_pawns & ours[PAWN])
    add_per_victim(info, pos, us, MINOR_THREAT, (defended & non_pawns | weak) & by_minors)
    add_per_victim(info, pos, us, ROOK_THREAT, (defended & pos.by_type[QUEEN] | weak) & ours[ROOK])

    by_lesser = ours[PAWN] | by_minors & straight_sliders(pos) | ours[ROOK] & pos.by_type[QUEEN]
    in_danger = non_pawns & (by_lesser | hanging)
    add_term(info, us, DOUBLE_ATTACK, has_several(in_danger), in_danger)
    evaluate_coming_threats(info, pos, us)
