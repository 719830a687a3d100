"""The position, with its piece placement, keys, checks and pins."""

from typing import Final

from ..dialect import U8, Int, array, inline, kernel, squares, struct
from ..intrinsics import lowest_square
from .attacks import (
    BETWEEN,
    BISHOP_RAYS,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    ROOK_RAYS,
    bishop_attacks,
    rook_attacks,
)
from .bitboards import bit, has_several, pawn_attacks
from .moves import Move, from_square, is_en_passant, to_square
from .types import (
    BISHOP,
    BLACK,
    COLOURS,
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    PIECE_TYPES,
    QUEEN,
    ROOK,
    SQUARES,
    WHITE,
    Bitboard,
    Colour,
    Key,
    Piece,
    PieceType,
    Square,
    colour_of,
    type_of,
)
from .zobrist import PIECE_KEYS

NO_EN_PASSANT: Final[Square] = 0


@struct
class Position:
    """It is small enough to be copied for each move (copy-make)."""

    board = array(U8, SQUARES)
    by_type = array(Bitboard, PIECE_TYPES)
    by_colour = array(Bitboard, COLOURS)
    castling_rooks: Bitboard
    key: Key
    pawn_key: Key
    # The key of each side's pieces other than pawns, its king included.
    non_pawn_keys = array(Key, COLOURS)
    # The enemy pieces that give check, and the mover's pieces that are pinned to its king.
    checkers: Bitboard
    pinned: Bitboard
    # The squares that the enemy attacks, looking through the mover's king. Most nodes end without
    # trying a move, so this is valid only after `find_threats`.
    threats: Bitboard
    side: Colour
    # Set only when the capture is legal: otherwise equal positions would get different keys.
    en_passant: Square
    halfmove_clock: Int
    # How far back a repetition can lie: to a capture, a pawn move, a null move or the start.
    reversible_plies: Int


@inline
def occupied_squares(pos: Position) -> Bitboard:
    return pos.by_colour[WHITE] | pos.by_colour[BLACK]


@inline
def pieces_of(pos: Position, colour: Colour, piece_type: PieceType) -> Bitboard:
    return pos.by_colour[colour] & pos.by_type[piece_type]


@inline
def non_pawns_of(pos: Position, colour: Colour) -> Bitboard:
    """Return the knights, bishops, rooks and queens of one side."""
    return pos.by_colour[colour] & ~(pos.by_type[PAWN] | pos.by_type[KING])


@inline
def king_square(pos: Position, colour: Colour) -> Square:
    return lowest_square(pieces_of(pos, colour, KING))


@inline
def diagonal_sliders(pos: Position) -> Bitboard:
    return pos.by_type[BISHOP] | pos.by_type[QUEEN]


@inline
def straight_sliders(pos: Position) -> Bitboard:
    return pos.by_type[ROOK] | pos.by_type[QUEEN]


@inline
def moved_piece(pos: Position, move: Move) -> Piece:
    return pos.board[from_square(move)]


@inline
def captured_type(pos: Position, move: Move) -> PieceType:
    """Return the piece type that a noisy move captures, or NO_PIECE_TYPE."""
    return PAWN if is_en_passant(move) else type_of(pos.board[to_square(move)])


@inline
def attackers_to(pos: Position, square: Square, occupied: Bitboard) -> Bitboard:
    """Return the pieces of both colours that attack the square."""
    return (
        PAWN_ATTACKS[WHITE][square] & pieces_of(pos, BLACK, PAWN)
        | PAWN_ATTACKS[BLACK][square] & pieces_of(pos, WHITE, PAWN)
        | KNIGHT_ATTACKS[square] & pos.by_type[KNIGHT]
        | KING_ATTACKS[square] & pos.by_type[KING]
        | bishop_attacks(square, occupied) & diagonal_sliders(pos)
        | rook_attacks(square, occupied) & straight_sliders(pos)
    )


@inline
def toggle_piece(pos: Position, piece: Piece, where: Bitboard, key: Key) -> None:
    pos.by_type[type_of(piece)] ^= where
    pos.by_colour[colour_of(piece)] ^= where
    pos.key ^= key
    pawn_part = key if type_of(piece) == PAWN else 0
    pos.pawn_key ^= pawn_part
    pos.non_pawn_keys[colour_of(piece)] ^= key ^ pawn_part


@inline
def put_piece(pos: Position, piece: Piece, square: Square) -> None:
    toggle_piece(pos, piece, bit(square), PIECE_KEYS[piece][square])
    pos.board[square] = piece


@inline
def remove_piece(pos: Position, piece: Piece, square: Square) -> None:
    toggle_piece(pos, piece, bit(square), PIECE_KEYS[piece][square])
    pos.board[square] = NO_PIECE


@inline
def move_piece(pos: Position, piece: Piece, origin: Square, target: Square) -> None:
    keys = PIECE_KEYS[piece]
    toggle_piece(pos, piece, bit(origin) | bit(target), keys[origin] ^ keys[target])
    pos.board[origin] = NO_PIECE
    pos.board[target] = piece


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
def find_threats(pos: Position) -> None:
    them = pos.side ^ 1
    enemies = pos.by_colour[them]
    occupied = occupied_squares(pos) ^ pieces_of(pos, pos.side, KING)
    threats = pawn_attacks(them, pos.by_type[PAWN] & enemies) | KING_ATTACKS[king_square(pos, them)]
    for square in squares(pos.by_type[KNIGHT] & enemies):
        threats |= KNIGHT_ATTACKS[square]
    for square in squares(diagonal_sliders(pos) & enemies):
        threats |= bishop_attacks(square, occupied)
    for square in squares(straight_sliders(pos) & enemies):
        threats |= rook_attacks(square, occupied)
    pos.threats = threats


@kernel
def find_checks_pins_and_threats(pos: Position) -> None:
    find_checks_and_pins(pos)
    find_threats(pos)
