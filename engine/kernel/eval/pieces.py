"""Knights, bishops, rooks and queens. Also maps every attack, for the terms that follow."""

from typing import Final

from ..board.attacks import DISTANCE, KING_ATTACKS, KING_ZONES, piece_attacks
from ..board.bitboards import (
    CENTRE,
    LIGHT_SQUARES,
    ahead_of,
    beside,
    bit,
    east,
    file_through,
    forward,
    has_several,
    has_square,
    own_rank,
    west,
)
from ..board.position import Position, occupied_squares, pieces_of
from ..board.types import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    SQUARES,
    Bitboard,
    Colour,
    Kind,
    Square,
    seen_by,
)
from ..dialect import Int, inline, squares
from ..intrinsics import popcount
from .terms import (
    BAD_BISHOP,
    BISHOP_MOBILITY,
    KING_DEFENDERS,
    KING_ZONE_PRESSURE,
    KNIGHT_MOBILITY,
    LONG_DIAGONAL,
    MINOR_BEHIND_PAWN,
    OUTPOST,
    PAWN_PLACEMENT,
    QUEEN_MOBILITY,
    ROOK_HALF_OPEN_FILE,
    ROOK_MOBILITY,
    ROOK_OPEN_FILE,
    ROOK_SEVENTH_RANK,
    Weight,
)
from .trace import Tally, credit, credit_each

# Counts are taken from these, so that a piece's value is that of a usual piece.
USUAL_DEFENDER_DISTANCE: Final[Int] = 3
USUAL_PAWNS_ON_COLOUR: Final[Int] = 2


@inline
def map_pawn_and_king_attacks(tally: Tally, pos: Position, us: Colour) -> None:
    ahead = forward(us, pieces_of(pos, us, PAWN))
    by_pawns = beside(ahead)
    by_king = KING_ATTACKS[tally.kings[us]]
    tally.attacked_by[us][PAWN] = by_pawns
    tally.attacked_by[us][KING] = by_king
    tally.attacked[us] = by_pawns | by_king
    tally.attacked_twice[us] = east(ahead) & west(ahead) | by_pawns & by_king
    tally.king_attackers[us] = 0


@inline
def assess_bishop(tally: Tally, pos: Position, us: Colour, square: Square) -> None:
    same_colour = LIGHT_SQUARES if has_square(LIGHT_SQUARES, square) else ~LIGHT_SQUARES
    in_the_way = pieces_of(pos, us, PAWN) & same_colour
    stuck = in_the_way & forward(us ^ 1, occupied_squares(pos))
    credit(tally, us, BAD_BISHOP, popcount(in_the_way) - USUAL_PAWNS_ON_COLOUR, bit(square))
    credit(tally, us, BAD_BISHOP + 1, popcount(stuck), bit(square))
    sees_centre = has_several(piece_attacks(BISHOP, square, pos.kinds[PAWN]) & CENTRE)
    credit(tally, us, LONG_DIAGONAL, sees_centre, bit(square))


@inline
def assess_rook(tally: Tally, pos: Position, us: Colour, square: Square) -> None:
    pawns = file_through(square) & pos.kinds[PAWN]
    is_half_open = (pawns != 0) & (pawns & pos.colours[us] == 0)
    credit(tally, us, ROOK_OPEN_FILE, pawns == 0, bit(square))
    credit(tally, us, ROOK_HALF_OPEN_FILE, is_half_open, bit(square))


@inline
def assess_kind(tally: Tally, pos: Position, us: Colour, kind: Kind, mobility: Weight) -> None:
    them = us ^ 1
    occupied = occupied_squares(pos)
    stuck_pawns = pieces_of(pos, us, PAWN) & forward(them, occupied)
    roaming_area = ~(tally.attacked_by[them][PAWN] | stuck_pawns | bit(tally.kings[us]))
    zone = KING_ZONES[tally.kings[them]] & ~tally.attacked_by[them][PAWN]
    # A battery attacks as one, so bishops look through queens, and rooks through their fellows too.
    if kind != QUEEN:
        occupied ^= pos.kinds[QUEEN] | (pieces_of(pos, us, ROOK) if kind == ROOK else 0)
    pressure = KING_ZONE_PRESSURE + kind - KNIGHT + (4 if pieces_of(pos, us, QUEEN) else 0)

    tally.attacked_by[us][kind] = 0
    for square in squares(pieces_of(pos, us, kind)):
        piece = bit(square)
        attacks = piece_attacks(kind, square, occupied)
        tally.attacked_twice[us] |= tally.attacked[us] & attacks
        tally.attacked[us] |= attacks
        tally.attacked_by[us][kind] |= attacks
        tally.king_attackers[us] |= piece if attacks & zone else 0
        credit(tally, us, PAWN_PLACEMENT + (kind - PAWN) * SQUARES + seen_by(us, square), 1, piece)
        credit(tally, us, mobility + popcount(attacks & roaming_area), 1, piece)
        credit(tally, us, pressure, popcount(attacks & zone), attacks & zone)
        if kind <= BISHOP:
            nearness = USUAL_DEFENDER_DISTANCE - DISTANCE[square][tally.kings[us]]
            credit(tally, us, KING_DEFENDERS + kind - KNIGHT, nearness, piece)
        if kind == BISHOP:
            assess_bishop(tally, pos, us, square)
        if kind == ROOK:
            assess_rook(tally, pos, us, square)


@inline
def outposts_for(tally: Tally, pos: Position, us: Colour) -> Bitboard:
    """Advanced squares that a pawn guards and that no enemy pawn can ever attack."""
    contested = beside(ahead_of(us ^ 1, pieces_of(pos, us ^ 1, PAWN)))
    advanced = own_rank(us, 4) | own_rank(us, 5) | own_rank(us, 6)
    return advanced & tally.attacked_by[us][PAWN] & ~contested


@inline
def assess_pieces(tally: Tally, pos: Position, us: Colour) -> None:
    them = us ^ 1
    assess_kind(tally, pos, us, KNIGHT, KNIGHT_MOBILITY)
    assess_kind(tally, pos, us, BISHOP, BISHOP_MOBILITY)
    assess_kind(tally, pos, us, ROOK, ROOK_MOBILITY)
    assess_kind(tally, pos, us, QUEEN, QUEEN_MOBILITY)

    knights = pieces_of(pos, us, KNIGHT)
    bishops = pieces_of(pos, us, BISHOP)
    outposts = outposts_for(tally, pos, us)
    credit_each(tally, us, OUTPOST, knights & outposts)
    credit_each(tally, us, OUTPOST + 1, bishops & outposts)
    credit_each(tally, us, MINOR_BEHIND_PAWN, (knights | bishops) & forward(them, pos.kinds[PAWN]))
    seventh = own_rank(us, 7)
    if pieces_of(pos, them, PAWN) & seventh or has_square(own_rank(us, 8), tally.kings[them]):
        credit_each(tally, us, ROOK_SEVENTH_RANK, pieces_of(pos, us, ROOK) & seventh)
