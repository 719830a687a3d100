"""What the inputs of all moves share: the position, its scores, and which pieces are in danger."""

from ..board.attacks import PAWN_ATTACKS, piece_attacks
from ..board.position import Position, occupied_squares
from ..board.see import SEE_VALUES
from ..board.types import (
    BISHOP,
    COLOURS,
    KING,
    KNIGHT,
    PAWN,
    PIECE_TYPES,
    QUEEN,
    ROOK,
    Bitboard,
    Colour,
    Piece,
    Score,
    Square,
    colour_of,
    type_of,
)
from ..dialect import I16, U8, Array, Int, array, inline, kernel, squares, struct
from .move_scores import best_in_column
from .score_columns import ROW_DEEP, ROW_STATIC


@struct
class AttackMap:
    # The squares that each side attacks with each piece type. Index 0 has all of them.
    attacked = array(Bitboard, COLOURS, PIECE_TYPES)
    # Each side's pieces that are attacked by a cheaper piece, or attacked and not defended.
    hanging = array(Bitboard, COLOURS)


@struct
class Situation:
    pos = Position()
    attack_map = AttackMap()
    # The table of `move_scores`, the number of legal moves, and the best score in each column.
    rows: Array[I16]
    move_count: Int
    best = array(Score, ROW_DEEP + 1)
    recent: Array[U8]


@inline
def attacks_from(piece: Piece, square: Square, occupied: Bitboard) -> Bitboard:
    if type_of(piece) == PAWN:
        return PAWN_ATTACKS[colour_of(piece)][square]
    return piece_attacks(type_of(piece), square, occupied)


@kernel
def map_attacks(attack_map: AttackMap, pos: Position) -> None:
    occupied = occupied_squares(pos)
    for colour in range(COLOURS):
        attacked = attack_map.attacked[colour]
        for piece_type in range(PIECE_TYPES):
            attacked[piece_type] = 0
        for square in squares(pos.by_colour[colour]):
            attacks = attacks_from(pos.board[square], square, occupied)
            attacked[type_of(pos.board[square])] |= attacks
            attacked[0] |= attacks
    for colour in range(COLOURS):
        theirs = attack_map.attacked[colour ^ 1]
        by_minor = theirs[PAWN] | theirs[KNIGHT] | theirs[BISHOP]
        hanging = theirs[0] & ~attack_map.attacked[colour][0]
        hanging |= theirs[PAWN] & ~pos.by_type[PAWN]
        hanging |= by_minor & pos.by_type[ROOK] | (by_minor | theirs[ROOK]) & pos.by_type[QUEEN]
        attack_map.hanging[colour] = hanging & pos.by_colour[colour] & ~pos.by_type[KING]


@kernel
def highest_value(pos: Position, pieces: Bitboard) -> Score:
    highest: Score = 0
    for square in squares(pieces):
        highest = max(highest, SEE_VALUES[type_of(pos.board[square])])
    return highest


@kernel
def material_of(pos: Position, colour: Colour) -> Score:
    total: Score = 0
    for square in squares(pos.by_colour[colour]):
        total += SEE_VALUES[type_of(pos.board[square])]
    return total


@kernel
def study_situation(
    situation: Situation, rows: Array[I16], move_count: Int, recent: Array[U8]
) -> None:
    """Fill in everything but `pos`, which must be set up already."""
    situation.rows = rows
    situation.move_count = move_count
    situation.recent = recent
    map_attacks(situation.attack_map, situation.pos)
    for column in range(ROW_STATIC, ROW_DEEP + 1):
        situation.best[column] = best_in_column(rows, move_count, column)
