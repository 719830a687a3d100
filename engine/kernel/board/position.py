"""A position, and what can be asked of it."""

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
from .moves import Move, is_en_passant, origin_of, target_of
from .types import (
    BISHOP,
    BLACK,
    COLOURS,
    KINDS,
    KING,
    KNIGHT,
    NO_PIECE,
    PAWN,
    QUEEN,
    ROOK,
    SQUARES,
    WHITE,
    Bitboard,
    Colour,
    Key,
    Kind,
    Piece,
    Square,
    colour_of,
    kind_of,
)
from .zobrist import PIECE_KEYS

NO_EN_PASSANT: Final[Square] = 0


@struct
class Position:
    """Small enough to copy for each move, so that no move is ever taken back."""

    board = array(U8, SQUARES)
    kinds = array(Bitboard, KINDS)
    colours = array(Bitboard, COLOURS)
    castling_rooks: Bitboard
    key: Key
    pawn_key: Key
    # Of each side's other men, its king included.
    officer_keys = array(Key, COLOURS)
    # The enemies that check the side to move, and its own men that are pinned to its king.
    checkers: Bitboard
    pinned: Bitboard
    # The squares that the enemy attacks, looking through that king. Most nodes end without trying
    # a move, so these are found only by `survey`, `list_moves` and `start_picking`.
    threats: Bitboard
    side: Colour
    # Set only when the capture is legal: otherwise equal positions would get different keys.
    en_passant: Square
    halfmove_clock: Int
    # How far back a repetition can lie: to a capture, a pawn move, a null move or the start.
    reversible_plies: Int


@inline
def occupied_squares(pos: Position) -> Bitboard:
    return pos.colours[WHITE] | pos.colours[BLACK]


@inline
def pieces_of(pos: Position, colour: Colour, kind: Kind) -> Bitboard:
    return pos.colours[colour] & pos.kinds[kind]


@inline
def officers_of(pos: Position, colour: Colour) -> Bitboard:
    """Knights, bishops, rooks and queens."""
    return pos.colours[colour] & ~(pos.kinds[PAWN] | pos.kinds[KING])


@inline
def king_square(pos: Position, colour: Colour) -> Square:
    return lowest_square(pieces_of(pos, colour, KING))


@inline
def diagonal_sliders(pos: Position) -> Bitboard:
    return pos.kinds[BISHOP] | pos.kinds[QUEEN]


@inline
def straight_sliders(pos: Position) -> Bitboard:
    return pos.kinds[ROOK] | pos.kinds[QUEEN]


@inline
def moved_piece(pos: Position, move: Move) -> Piece:
    return pos.board[origin_of(move)]


@inline
def captured_kind(pos: Position, move: Move) -> Kind:
    """For a noisy move."""
    return PAWN if is_en_passant(move) else kind_of(pos.board[target_of(move)])


@inline
def attackers_to(pos: Position, square: Square, occupied: Bitboard) -> Bitboard:
    """Of both colours."""
    return (
        PAWN_ATTACKS[WHITE][square] & pieces_of(pos, BLACK, PAWN)
        | PAWN_ATTACKS[BLACK][square] & pieces_of(pos, WHITE, PAWN)
        | KNIGHT_ATTACKS[square] & pos.kinds[KNIGHT]
        | KING_ATTACKS[square] & pos.kinds[KING]
        | bishop_attacks(square, occupied) & diagonal_sliders(pos)
        | rook_attacks(square, occupied) & straight_sliders(pos)
    )


@inline
def toggle_piece(pos: Position, piece: Piece, where: Bitboard, key: Key) -> None:
    pos.kinds[kind_of(piece)] ^= where
    pos.colours[colour_of(piece)] ^= where
    pos.key ^= key
    pawn_part = key if kind_of(piece) == PAWN else 0
    pos.pawn_key ^= pawn_part
    pos.officer_keys[colour_of(piece)] ^= key ^ pawn_part


@inline
def put_piece(pos: Position, piece: Piece, square: Square) -> None:
    toggle_piece(pos, piece, bit(square), PIECE_KEYS[piece][square])
    pos.board[square] = piece


@inline
def remove_piece(pos: Position, piece: Piece, square: Square) -> None:
    toggle_piece(pos, piece, bit(square), PIECE_KEYS[piece][square])
    pos.board[square] = NO_PIECE


@inline
def shift_piece(pos: Position, piece: Piece, origin: Square, target: Square) -> None:
    keys = PIECE_KEYS[piece]
    toggle_piece(pos, piece, bit(origin) | bit(target), keys[origin] ^ keys[target])
    pos.board[origin] = NO_PIECE
    pos.board[target] = piece


@inline
def find_checks_and_pins(pos: Position) -> None:
    us = pos.side
    enemies = pos.colours[us ^ 1]
    king = king_square(pos, us)
    occupied = occupied_squares(pos)
    snipers = BISHOP_RAYS[king] & diagonal_sliders(pos) | ROOK_RAYS[king] & straight_sliders(pos)

    checkers = enemies & (
        PAWN_ATTACKS[us][king] & pos.kinds[PAWN] | KNIGHT_ATTACKS[king] & pos.kinds[KNIGHT]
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
    enemies = pos.colours[them]
    occupied = occupied_squares(pos) ^ pieces_of(pos, pos.side, KING)
    threats = pawn_attacks(them, pos.kinds[PAWN] & enemies) | KING_ATTACKS[king_square(pos, them)]
    for square in squares(pos.kinds[KNIGHT] & enemies):
        threats |= KNIGHT_ATTACKS[square]
    for square in squares(diagonal_sliders(pos) & enemies):
        threats |= bishop_attacks(square, occupied)
    for square in squares(straight_sliders(pos) & enemies):
        threats |= rook_attacks(square, occupied)
    pos.threats = threats


@kernel
def survey(pos: Position) -> None:
    """Find all that the side to move faces."""
    find_checks_and_pins(pos)
    find_threats(pos)
