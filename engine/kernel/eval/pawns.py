"""Pawn structure, and passed pawns."""

from typing import Final

from ..board.attacks import DISTANCE
from ..board.bitboards import ahead_of, beside, bit, forward, pawn_attacks
from ..board.position import Position, occupied_squares, officers_of, pieces_of
from ..board.types import PAWN, ROOK, Colour, colour_of, file_of, pawn_step, rank_for, seen_by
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
from .trace import Tally, credit, credit_any, credit_each

# A king is neither near a passed pawn nor far from it at this distance.
USUAL_KING_DISTANCE: Final[Int] = 3


@inline
def assess_pawn_weaknesses(tally: Tally, pos: Position, us: Colour) -> None:
    them = us ^ 1
    ours = pieces_of(pos, us, PAWN)
    theirs = pieces_of(pos, them, PAWN)
    opposed = ahead_of(them, theirs)
    level_or_ahead = ours | ahead_of(us, ours)
    isolated = ours & ~beside(level_or_ahead | ahead_of(them, ours))
    cannot_advance = forward(them, pawn_attacks(them, theirs) | theirs)
    backward = ours & ~beside(level_or_ahead) & cannot_advance & ~isolated
    credit_each(tally, us, ISOLATED_PAWN, isolated & opposed)
    credit_each(tally, us, ISOLATED_PAWN + 1, isolated & ~opposed)
    credit_each(tally, us, BACKWARD_PAWN, backward & opposed)
    credit_each(tally, us, BACKWARD_PAWN + 1, backward & ~opposed)
    credit_each(tally, us, DOUBLED_PAWN, ours & ahead_of(us, ours))


@inline
def assess_pawn_structure(tally: Tally, pos: Position, us: Colour) -> None:
    """Reads only pawns, so that it can be cached."""
    them = us ^ 1
    ours = pieces_of(pos, us, PAWN)
    theirs = pieces_of(pos, them, PAWN)
    assess_pawn_weaknesses(tally, pos, us)
    for square in squares(ours):
        credit(tally, us, PAWN_PLACEMENT + seen_by(us, square), 1, bit(square))
    for square in squares(ours & beside(ours)):
        credit(tally, us, PAWN_PHALANX + rank_for(us, square), 1, bit(square))
    for square in squares(ours & pawn_attacks(us, ours)):
        credit(tally, us, PAWN_CHAIN + rank_for(us, square), 1, bit(square))

    for square in squares(ours & ~ahead_of(them, ours | theirs)):
        pawn = bit(square)
        rank = rank_for(us, square)
        sentries = beside(ahead_of(us, pawn)) & theirs
        helpers = beside(pawn | ahead_of(them, pawn)) & ours
        if sentries:
            credit(
                tally, us, CANDIDATE_PASSER + rank, popcount(helpers) >= popcount(sentries), pawn
            )
            continue
        tally.passed_pawns |= pawn
        credit(tally, us, PASSED_PAWN + rank, 1, pawn)


@inline
def assess_king_and_passers(tally: Tally, pos: Position, us: Colour) -> None:
    king = tally.kings[us]
    for square in squares(tally.passed_pawns):
        owner = colour_of(pos.board[square])
        term = KING_ESCORTS_PASSER if owner == us else KING_STOPS_PASSER
        nearness = USUAL_KING_DISTANCE - DISTANCE[king][square + pawn_step(owner)]
        credit(tally, us, term + rank_for(owner, square), nearness, bit(square) | bit(king))


@inline
def assess_passed_pawns(tally: Tally, pos: Position, us: Colour) -> None:
    """What the pieces do to them. Needs every attack."""
    them = us ^ 1
    occupied = occupied_squares(pos)
    for square in squares(tally.passed_pawns & pos.colours[us]):
        pawn = bit(square)
        rank = rank_for(us, square)
        stop = forward(us, pawn)
        path = ahead_of(us, pawn)
        if stop & occupied:
            credit(tally, us, PASSER_BLOCKED + rank, 1, pawn)
        elif not path & (tally.attacked[them] | pos.colours[them]):
            credit(tally, us, PASSER_FREE_PATH + rank, 1, pawn)
        elif stop & tally.attacked[them] & ~tally.attacked[us]:
            credit(tally, us, PASSER_HELD_UP + rank, 1, pawn)
        credit_any(tally, us, ROOK_BEHIND_PASSER, ahead_of(them, pawn) & pieces_of(pos, us, ROOK))
        if not officers_of(pos, them) and not path & occupied:
            # The rule of the square.
            queening_square = seen_by(us, 56 + file_of(square))
            chase = DISTANCE[tally.kings[them]][queening_square] - (pos.side == them)
            credit(tally, us, UNSTOPPABLE_PASSER, chase > min(7 - rank, 5), pawn)
