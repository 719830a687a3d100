"""Pawn structure, and passed pawns."""

from typing import Final

from ..board.attacks import DISTANCE
from ..board.bitboards import beside, bit, forward, front_span, pawn_attacks
from ..board.position import Position, non_pawns_of, occupied_squares, pieces_of
from ..board.types import (
    PAWN,
    ROOK,
    Colour,
    colour_of,
    file_of,
    pawn_push,
    relative_rank,
    relative_square,
)
from ..dialect import Int, inline, squares
from ..intrinsics import popcount
from .terms import (
    BACKWARD_PAWN,
    CANDIDATE_PASSER,
    DOUBLED_PAWN,
    ISOLATED_PAWN,
    KING_ESCORTS_PASSER,
    KING_STOPS_PASSER,
    PASSED_PAWN,
    PASSER_BLOCKED,
    PASSER_FREE_PATH,
    PASSER_HELD_UP,
    PAWN_CHAIN,
    PAWN_PHALANX,
    PAWN_PLACEMENT,
    ROOK_BEHIND_PASSER,
    UNSTOPPABLE_PASSER,
)
from .trace import EvalInfo, add_if_any, add_per_square, add_term

# A king is neither near a passed pawn nor far from it at this distance.
USUAL_KING_DISTANCE: Final[Int] = 3


@inline
def evaluate_pawn_weaknesses(info: EvalInfo, pos: Position, us: Colour) -> None:
    them = us ^ 1
    ours = pieces_of(pos, us, PAWN)
    theirs = pieces_of(pos, them, PAWN)
    opposed = front_span(them, theirs)
    level_or_ahead = ours | front_span(us, ours)
    isolated = ours & ~beside(level_or_ahead | front_span(them, ours))
    cannot_advance = forward(them, pawn_attacks(them, theirs) | theirs)
    backward = ours & ~beside(level_or_ahead) & cannot_advance & ~isolated
    add_per_square(info, us, ISOLATED_PAWN, isolated & opposed)
    add_per_square(info, us, ISOLATED_PAWN + 1, isolated & ~opposed)
    add_per_square(info, us, BACKWARD_PAWN, backward & opposed)
    add_per_square(info, us, BACKWARD_PAWN + 1, backward & ~opposed)
    add_per_square(info, us, DOUBLED_PAWN, ours & front_span(us, ours))


@inline
def evaluate_pawn_structure(info: EvalInfo, pos: Position, us: Colour) -> None:
    """This reads only the pawns, so the pawn hash can hold the result."""
    them = us ^ 1
    ours = pieces_of(pos, us, PAWN)
    theirs = pieces_of(pos, them, PAWN)
    evaluate_pawn_weaknesses(info, pos, us)
    for square in squares(ours):
        add_term(info, us, PAWN_PLACEMENT + relative_square(us, square), 1, bit(square))
    for square in squares(ours & beside(ours)):
        add_term(info, us, PAWN_PHALANX + relative_rank(us, square), 1, bit(square))
    for square in squares(ours & pawn_attacks(us, ours)):
        add_term(info, us, PAWN_CHAIN + relative_rank(us, square), 1, bit(square))

    for square in squares(ours & ~front_span(them, ours | theirs)):
        pawn = bit(square)
        rank = relative_rank(us, square)
        sentries = beside(front_span(us, pawn)) & theirs
        helpers = beside(pawn | front_span(them, pawn)) & ours
        if sentries:
            add_term(
                info, us, CANDIDATE_PASSER + rank, popcount(helpers) >= popcount(sentries), pawn
            )
            continue
        info.passed_pawns |= pawn
        add_term(info, us, PASSED_PAWN + rank, 1, pawn)


@inline
def evaluate_king_and_passers(info: EvalInfo, pos: Position, us: Colour) -> None:
    king = info.kings[us]
    for square in squares(info.passed_pawns):
        owner = colour_of(pos.board[square])
        term = KING_ESCORTS_PASSER if owner == us else KING_STOPS_PASSER
        nearness = USUAL_KING_DISTANCE - DISTANCE[king][square + pawn_push(owner)]
        add_term(info, us, term + relative_rank(owner, square), nearness, bit(square) | bit(king))


@inline
def evaluate_passed_pawns(info: EvalInfo, pos: Position, us: Colour) -> None:
    """Score how pieces help or stop our passed pawns. The attack maps must be complete."""
    them = us ^ 1
    occupied = occupied_squares(pos)
    for square in squares(info.passed_pawns & pos.by_colour[us]):
        pawn = bit(square)
        rank = relative_rank(us, square)
        stop = forward(us, pawn)
        path = front_span(us, pawn)
        if stop & occupied:
            add_term(info, us, PASSER_BLOCKED + rank, 1, pawn)
        elif not path & (info.attacked[them] | pos.by_colour[them]):
            add_term(info, us, PASSER_FREE_PATH + rank, 1, pawn)
        elif stop & info.attacked[them] & ~info.attacked[us]:
            add_term(info, us, PASSER_HELD_UP + rank, 1, pawn)
        add_if_any(info, us, ROOK_BEHIND_PASSER, front_span(them, pawn) & pieces_of(pos, us, ROOK))
        if not non_pawns_of(pos, them) and not path & occupied:
            # The rule of the square.
            queening_square = relative_square(us, 56 + file_of(square))
            chase = DISTANCE[info.kings[them]][queening_square] - (pos.side == them)
            add_term(info, us, UNSTOPPABLE_PASSER, chase > min(7 - rank, 5), pawn)
