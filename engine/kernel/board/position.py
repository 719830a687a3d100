"""The position, with its piece placement, keys and counters."""

from typing import Final

from ..dialect import U8, U64, Int, array, inline, struct
from ..intrinsics import highest_square, lowest_square, popcount
from .attacks import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    bishop_attacks,
    rook_attacks,
)
from .bitboards import bit
from .counters import COUNTER_BITS_PER_SIDE, counter_field
from .moves import Move, dropped_type, from_square, is_drop, is_en_passant, to_square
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
    piece_of,
    type_of,
)
from .variant import ANTICHESS, CRAZYHOUSE, HAS_COUNTERS, VARIANT
from .zobrist import COUNTER_KEYS, PIECE_KEYS, PROMOTED_KEYS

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
    if HAS_COUNTERS:
        counters: U64
    if VARIANT == CRAZYHOUSE:
        # These were pawns, and go into a pocket as pawns.
        promoted: Bitboard
    if VARIANT == ANTICHESS:
        must_capture: bool


@inline
def occupied_squares(pos: Position) -> Bitboard:
    return pos.by_colour[WHITE] | pos.by_colour[BLACK]


@inline
def changed_squares(pos: Position, old: Position) -> Bitboard:
    changed = pos.by_colour[WHITE] ^ old.by_colour[WHITE]
    for piece_type in range(PAWN, PIECE_TYPES):
        changed |= pos.by_type[piece_type] ^ old.by_type[piece_type]
    return changed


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
    if is_drop(move):
        return piece_of(pos.side, dropped_type(move))
    return pos.board[from_square(move)]


@inline
def vacated_square(move: Move) -> Bitboard:
    return 0 if is_drop(move) else bit(from_square(move))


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
def count_of(pos: Position, colour: Colour, counter: Int) -> Int:
    return popcount(pos.counters & counter_field(colour, counter))


@inline
def toggle_counter_bit(pos: Position, index: Int) -> None:
    pos.counters ^= bit(index)
    pos.key ^= COUNTER_KEYS[index]
    pos.non_pawn_keys[index >= COUNTER_BITS_PER_SIDE] ^= COUNTER_KEYS[index]


@inline
def increment_counter(pos: Position, colour: Colour, counter: Int) -> None:
    toggle_counter_bit(pos, lowest_square(counter_field(colour, counter) & ~pos.counters))


@inline
def decrement_counter(pos: Position, colour: Colour, counter: Int) -> None:
    toggle_counter_bit(pos, highest_square(counter_field(colour, counter) & pos.counters))


@inline
def toggle_promoted(pos: Position, square: Square) -> None:
    pos.promoted ^= bit(square)
    pos.key ^= PROMOTED_KEYS[square]
