"""Knights, bishops, rooks and queens. This also builds the attack maps that later terms read."""

from typing import Final

from ..board.attacks import DISTANCE, KING_ATTACKS, KING_ZONES, piece_attacks
from ..board.bitboards import (
    CENTRE,
    LIGHT_SQUARES,
    beside,
    bit,
    east,
    file_mask,
    forward,
    front_span,
    has_several,
    has_square,
    relative_rank_mask,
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
    PieceType,
    Square,
    relative_square,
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
from .trace import EvalInfo, add_per_square, add_term

# These are subtracted from the counts, so that the terms are zero for an average piece.
USUAL_DEFENDER_DISTANCE: Final[Int] = 3
USUAL_PAWNS_ON_COLOUR: Final[Int] = 2


@inline
def init_attack_maps(info: EvalInfo, pos: Position, us: Colour) -> None:
    ahead = forward(us, pieces_of(pos, us, PAWN))
    by_pawns = beside(ahead)
    by_king = KING_ATTACKS[info.kings[us]]
    info.attacked_by[us][PAWN] = by_pawns
    info.attacked_by[us][KING] = by_king
    info.attacked[us] = by_pawns | by_king
    info.attacked_twice[us] = east(ahead) & west(ahead) | by_pawns & by_king
    info.king_attackers[us] = 0


@inline
def evaluate_bishop(info: EvalInfo, pos: Position, us: Colour, square: Square) -> None:
    same_colour = LIGHT_SQUARES if has_square(LIGHT_SQUARES, square) else ~LIGHT_SQUARES
    in_the_way = pieces_of(pos, us, PAWN) & same_colour
    stuck = in_the_way & forward(us ^ 1, occupied_squares(pos))
    add_term(info, us, BAD_BISHOP, popcount(in_the_way) - USUAL_PAWNS_ON_COLOUR, bit(square))
    add_term(info, us, BAD_BISHOP + 1, popcount(stuck), bit(square))
    sees_centre = has_several(piece_attacks(BISHOP, square, pos.by_type[PAWN]) & CENTRE)
    add_term(info, us, LONG_DIAGONAL, sees_centre, bit(square))


@inline
def evaluate_rook(info: EvalInfo, pos: Position, us: Colour, square: Square) -> None:
    pawns = file_mask(square) & pos.by_type[PAWN]
    is_half_open = (pawns != 0) & (pawns & pos.by_colour[us] == 0)
    add_term(info, us, ROOK_OPEN_FILE, pawns == 0, bit(square))
    add_term(info, us, ROOK_HALF_OPEN_FILE, is_half_open, bit(square))


@inline
def evaluate_piece_type(
    info: EvalInfo, pos: Position, us: Colour, piece_type: PieceType, mobility: Weight
) -> None:
    them = us ^ 1
    occupied = occupied_squares(pos)
    stuck_pawns = pieces_of(pos, us, PAWN) & forward(them, occupied)
    mobility_area = ~(info.attacked_by[them][PAWN] | stuck_pawns | bit(info.kings[us]))
    zone = KING_ZONES[info.kings[them]] & ~info.attacked_by[them][PAWN]
    # X-ray attacks: bishops see through queens, and rooks through queens and our other rooks.
    if piece_type != QUEEN:
        occupied ^= pos.by_type[QUEEN] | (pieces_of(pos, us, ROOK) if piece_type == ROOK else 0)
    pressure = KING_ZONE_PRESSURE + piece_type - KNIGHT + (4 if pieces_of(pos, us, QUEEN) else 0)

    info.attacked_by[us][piece_type] = 0
    for square in squares(pieces_of(pos, us, piece_type)):
        piece = bit(square)
        attacks = piece_attacks(piece_type, square, occupied)
        info.attacked_twice[us] |= info.attacked[us] & attacks
        info.attacked[us] |= attacks
        info.attacked_by[us][piece_type] |= attacks
        info.king_attackers[us] |= piece if attacks & zone else 0
        add_term(
            info,
            us,
            PAWN_PLACEMENT + (piece_type - PAWN) * SQUARES + relative_square(us, square),
            1,
            piece,
        )
        add_term(info, us, mobility + popcount(attacks & mobility_area), 1, piece)
        add_term(info, us, pressure, popcount(attacks & zone), attacks & zone)
        if piece_type <= BISHOP:
            nearness = USUAL_DEFENDER_DISTANCE - DISTANCE[square][info.kings[us]]
            add_term(info, us, KING_DEFENDERS + piece_type - KNIGHT, nearness, piece)
        if piece_type == BISHOP:
            evaluate_bishop(info, pos, us, square)
        if piece_type == ROOK:
            evaluate_rook(info, pos, us, square)


@inline
def outposts_for(info: EvalInfo, pos: Position, us: Colour) -> Bitboard:
    """Advanced squares that a pawn guards and that no enemy pawn can ever attack."""
    contested = beside(front_span(us ^ 1, pieces_of(pos, us ^ 1, PAWN)))
    advanced = relative_rank_mask(us, 4) | relative_rank_mask(us, 5) | relative_rank_mask(us, 6)
    return advanced & info.attacked_by[us][PAWN] & ~contested


@inline
def evaluate_pieces(info: EvalInfo, pos: Position, us: Colour) -> None:
    them = us ^ 1
    evaluate_piece_type(info, pos, us, KNIGHT, KNIGHT_MOBILITY)
    evaluate_piece_type(info, pos, us, BISHOP, BISHOP_MOBILITY)
    evaluate_piece_type(info, pos, us, ROOK, ROOK_MOBILITY)
    evaluate_piece_type(info, pos, us, QUEEN, QUEEN_MOBILITY)

    knights = pieces_of(pos, us, KNIGHT)
    bishops = pieces_of(pos, us, BISHOP)
    outposts = outposts_for(info, pos, us)
    add_per_square(info, us, OUTPOST, knights & outposts)
    add_per_square(info, us, OUTPOST + 1, bishops & outposts)
    add_per_square(
        info, us, MINOR_BEHIND_PAWN, (knights | bishops) & forward(them, pos.by_type[PAWN])
    )
    seventh = relative_rank_mask(us, 7)
    if pieces_of(pos, them, PAWN) & seventh or has_square(
        relative_rank_mask(us, 8), info.kings[them]
    ):
        add_per_square(info, us, ROOK_SEVENTH_RANK, pieces_of(pos, us, ROOK) & seventh)
