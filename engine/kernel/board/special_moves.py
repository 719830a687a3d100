"""The rules of castling and en passant."""

from ..dialect import inline, kernel, squares
from .attacks import BETWEEN, PAWN_ATTACKS
from .bitboards import ALL_SQUARES, bit, has_square
from .position import Position, attackers_to, king_square, occupied_squares, pieces_of
from .types import PAWN, Bitboard, Square, pawn_push
from .variant import ATOMIC, VARIANT


@inline
def castled_king_square(king: Square, rook: Square) -> Square:
    """The g-file or the c-file, wherever the two started."""
    return king & 56 | (6 if rook > king else 2)


@inline
def castled_rook_square(king: Square, rook: Square) -> Square:
    return king & 56 | (5 if rook > king else 3)


@inline
def can_castle(pos: Position, king: Square, rook: Square) -> bool:
    """The rook must still have the castling right, and the king must not be in check."""
    king_target = castled_king_square(king, rook)
    rook_target = castled_rook_square(king, rook)
    king_path = BETWEEN[king][king_target] | bit(king_target)
    rook_path = BETWEEN[rook][rook_target] | bit(rook_target)
    others = occupied_squares(pos) ^ bit(king) ^ bit(rook)
    dangers = pos.threats
    if VARIANT == ATOMIC:
        # While the kings touch, a threat can run through the mover's, and the rook will block it.
        attackers = attackers_to(pos, king_target, others | bit(rook_target))
        dangers &= ALL_SQUARES if attackers & pos.by_colour[pos.side ^ 1] else ~bit(king_target)
    if (king_path | rook_path) & others or king_path & dangers:
        return False
    # In Chess960 the rook may be all that shields the king's new square.
    return not has_square(pos.pinned, rook)


@inline
def pawns_attacking(pos: Position, target: Square) -> Bitboard:
    """Return the mover's pawns that attack the square, whether or not they may capture."""
    return PAWN_ATTACKS[pos.side ^ 1][target] & pieces_of(pos, pos.side, PAWN)


@kernel
def en_passant_capturers(pos: Position, target: Square) -> Bitboard:
    """Return the pawns that may capture. Two pawns leave a line, so pins do not tell."""
    us = pos.side
    victim = bit(target - pawn_push(us))
    capturers: Bitboard = 0
    for origin in squares(pawns_attacking(pos, target)):
        occupied = occupied_squares(pos) ^ bit(origin) ^ bit(target) ^ victim
        if not attackers_to(pos, king_square(pos, us), occupied) & pos.by_colour[us ^ 1] & ~victim:
            capturers |= bit(origin)
    return capturers
