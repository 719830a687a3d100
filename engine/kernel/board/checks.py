"""Checks, pins and attacked squares, for a side that has one king and must keep it out of check."""

from ..dialect import inline, squares
from .attacks import (
    BETWEEN,
    BISHOP_RAYS,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    ROOK_RAYS,
    bishop_attacks,
    piece_attacks,
    rook_attacks,
)
from .bitboards import bit, has_several, has_square, pawn_attacks
from .moves import Move, promotion_of, to_square
from .position import (
    Position,
    diagonal_sliders,
    king_square,
    moved_piece,
    occupied_squares,
    pieces_of,
    straight_sliders,
    vacated_square,
)
from .types import KING, KNIGHT, PAWN, Bitboard, Colour, PieceType, Square, type_of


@inline
def find_checks_and_pins(pos: Position) -> None:
    us = pos.side
    enemies = pos.by_colour[us ^ 1]
    king = king_square(pos, us)
    occupied = occupied_squares(pos)
    snipers = BISHOP_RAYS[king] & diagonal_sliders(pos) | ROOK_RAYS[king] & straight_sliders(pos)

    checkers = enemies & (
        PAWN_ATTACKS[us][king] & pos.by_type[PAWN] | KNIGHT_ATTACKS[king] & pos.by_type[KNIGHT]
    )
    pinned: Bitboard = 0
    for sniper in squares(snipers & enemies):
        blockers = BETWEEN[king][sniper] & occupied
        checkers |= 0 if blockers else bit(sniper)
        pinned |= 0 if has_several(blockers) else blockers
    pos.checkers = checkers
    pos.pinned = pinned & ~enemies


@inline
def attacks_without_kings(pos: Position, colour: Colour, occupied: Bitboard) -> Bitboard:
    """Return the squares that one side's other pieces attack."""
    pieces = pos.by_colour[colour]
    attacks = pawn_attacks(colour, pos.by_type[PAWN] & pieces)
    for square in squares(pos.by_type[KNIGHT] & pieces):
        attacks |= KNIGHT_ATTACKS[square]
    for square in squares(diagonal_sliders(pos) & pieces):
        attacks |= bishop_attacks(square, occupied)
    for square in squares(straight_sliders(pos) & pieces):
        attacks |= rook_attacks(square, occupied)
    return attacks


@inline
def standard_threats(pos: Position) -> Bitboard:
    them = pos.side ^ 1
    occupied = occupied_squares(pos) ^ pieces_of(pos, pos.side, KING)
    return attacks_without_kings(pos, them, occupied) | KING_ATTACKS[king_square(pos, them)]


@inline
def squares_attacking(
    target: Square, colour: Colour, piece_type: PieceType, occupied: Bitboard
) -> Bitboard:
    """Return the squares from which such a piece would attack the target."""
    if piece_type == PAWN:
        return PAWN_ATTACKS[colour ^ 1][target]
    return piece_attacks(piece_type, target, occupied)


@inline
def gives_check(pos: Position, move: Move) -> bool:
    """This overlooks a check by the castling rook, or from behind a pawn taken en passant."""
    us = pos.side
    king = king_square(pos, us ^ 1)
    occupied = occupied_squares(pos) & ~vacated_square(move) | bit(to_square(move))
    piece_type = promotion_of(move) or type_of(moved_piece(pos, move))
    if has_square(squares_attacking(king, us, piece_type, occupied), to_square(move)):
        return True
    sliders = bishop_attacks(king, occupied) & diagonal_sliders(pos)
    sliders |= rook_attacks(king, occupied) & straight_sliders(pos)
    return sliders & pos.by_colour[us] & occupied != 0
