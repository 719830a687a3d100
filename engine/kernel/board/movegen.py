"""Generates moves by the rules of standard chess, in parts that the variants share.

Each `add` function appends to `moves` at index `count`, and returns the new count.
"""

from typing import Final

from ..dialect import Array, Int, inline, squares
from ..intrinsics import lowest_square
from .attacks import BETWEEN, KING_ATTACKS, LINE_THROUGH, PAWN_ATTACKS, piece_attacks
from .bitboards import (
    ALL_SQUARES,
    BACK_RANKS,
    bit,
    double_push_ranks,
    east,
    forward,
    has_several,
    has_square,
    pawn_attacks,
    west,
)
from .moves import CASTLING, EN_PASSANT, NOISY, Move, encode_move
from .position import (
    NO_EN_PASSANT,
    Position,
    diagonal_sliders,
    king_square,
    occupied_squares,
    pieces_of,
    straight_sliders,
)
from .special_moves import can_castle, en_passant_capturers, pawns_attacking
from .types import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Bitboard,
    Colour,
    PieceType,
    Square,
    pawn_push,
)

WANT_NOISY: Final[Int] = 1
WANT_QUIET: Final[Int] = 2


@inline
def check_mask(pos: Position, king: Square) -> Bitboard:
    """Return the squares on which a piece other than the king may land."""
    if not pos.checkers:
        return ALL_SQUARES
    if has_several(pos.checkers):
        return 0
    return BETWEEN[king][lowest_square(pos.checkers)] | pos.checkers


@inline
def add_moves(
    moves: Array[Move], count: Int, origin: Square, targets: Bitboard, flags: Move
) -> Int:
    for target in squares(targets):
        moves[count] = encode_move(origin, target, flags)
        count += 1
    return count


@inline
def add_pawn_steps(
    moves: Array[Move], count: Int, step: Int, targets: Bitboard, flags: Move
) -> Int:
    for target in squares(targets):
        moves[count] = encode_move(target - step, target, flags)
        count += 1
    return count


@inline
def add_noisy_pawn_steps(moves: Array[Move], count: Int, step: Int, targets: Bitboard) -> Int:
    for target in squares(targets & BACK_RANKS):
        for piece_type in range(KNIGHT, QUEEN + 1):
            moves[count] = encode_move(target - step, target, NOISY | piece_type << 12)
            count += 1
    return add_pawn_steps(moves, count, step, targets & ~BACK_RANKS, NOISY)


@inline
def add_pawn_moves(
    pos: Position,
    moves: Array[Move],
    count: Int,
    us: Colour,
    king: Square,
    allowed: Bitboard,
    wanted: Int,
) -> Int:
    """Add all but en passant. `king` matters only if a pawn is pinned."""
    step = pawn_push(us)
    empty = ~occupied_squares(pos)
    pawns = pieces_of(pos, us, PAWN)
    # A pinned pawn can push only along the king's file.
    pushes = forward(us, pawns & (~pos.pinned | LINE_THROUGH[king][king ^ 8])) & empty
    if wanted & WANT_QUIET:
        double_pushes = forward(us, pushes & double_push_ranks(us)) & empty
        count = add_pawn_steps(moves, count, step, pushes & allowed & ~BACK_RANKS, 0)
        count = add_pawn_steps(moves, count, 2 * step, double_pushes & allowed, 0)
    if not wanted & WANT_NOISY:
        return count
    victims = pos.by_colour[us ^ 1] & allowed & pawn_attacks(us, pawns)
    if victims | pushes & BACK_RANKS:
        ahead = forward(us, pawns & ~pos.pinned)
        count = add_noisy_pawn_steps(moves, count, step, pushes & allowed & BACK_RANKS)
        count = add_noisy_pawn_steps(moves, count, step - 1, west(ahead) & victims)
        count = add_noisy_pawn_steps(moves, count, step + 1, east(ahead) & victims)
        for origin in squares(pawns & pos.pinned):
            for pinner in squares(PAWN_ATTACKS[us][origin] & LINE_THROUGH[king][origin] & victims):
                count = add_noisy_pawn_steps(moves, count, pinner - origin, bit(pinner))
    return count


@inline
def add_en_passant(pos: Position, moves: Array[Move], count: Int, capturers: Bitboard) -> Int:
    for origin in squares(capturers):
        count = add_moves(moves, count, origin, bit(pos.en_passant), NOISY | EN_PASSANT)
    return count


@inline
def add_piece_moves(
    pos: Position,
    moves: Array[Move],
    count: Int,
    piece_type: PieceType,
    origins: Bitboard,
    victims: Bitboard,
    empty_targets: Bitboard,
) -> Int:
    occupied = occupied_squares(pos)
    for origin in squares(origins):
        targets = piece_attacks(piece_type, origin, occupied)
        if has_square(pos.pinned, origin):
            targets &= LINE_THROUGH[king_square(pos, pos.side)][origin]
        count = add_moves(moves, count, origin, targets & victims, NOISY)
        count = add_moves(moves, count, origin, targets & empty_targets, 0)
    return count


@inline
def add_non_pawn_moves(
    pos: Position,
    moves: Array[Move],
    count: Int,
    ours: Bitboard,
    victims: Bitboard,
    empty_targets: Bitboard,
) -> Int:
    knights = ours & pos.by_type[KNIGHT]
    diagonal = ours & diagonal_sliders(pos)
    straight = ours & straight_sliders(pos)
    count = add_piece_moves(pos, moves, count, KNIGHT, knights, victims, empty_targets)
    count = add_piece_moves(pos, moves, count, BISHOP, diagonal, victims, empty_targets)
    return add_piece_moves(pos, moves, count, ROOK, straight, victims, empty_targets)


@inline
def add_legal_moves(pos: Position, moves: Array[Move], count: Int, us: Colour, wanted: Int) -> Int:
    king = king_square(pos, us)
    ours = pos.by_colour[us]
    victims = pos.by_colour[us ^ 1] if wanted & WANT_NOISY else 0
    empty_targets = ~occupied_squares(pos) if wanted & WANT_QUIET else 0

    king_targets = KING_ATTACKS[king] & ~pos.threats
    count = add_moves(moves, count, king, king_targets & victims, NOISY)
    count = add_moves(moves, count, king, king_targets & empty_targets, 0)
    if wanted & WANT_QUIET and not pos.checkers:
        for rook in squares(pos.castling_rooks & ours):
            if can_castle(pos, king, rook):
                count = add_moves(moves, count, king, bit(rook), CASTLING)

    evasion_targets = check_mask(pos, king)
    count = add_pawn_moves(pos, moves, count, us, king, evasion_targets, wanted)
    if wanted & WANT_NOISY and pos.en_passant != NO_EN_PASSANT:
        count = add_en_passant(pos, moves, count, en_passant_capturers(pos, pos.en_passant))
    victims &= evasion_targets
    empty_targets &= evasion_targets
    return add_non_pawn_moves(pos, moves, count, ours, victims, empty_targets)


@inline
def standard_moves(pos: Position, moves: Array[Move], wanted: Int) -> Int:
    if pos.side == WHITE:
        return add_legal_moves(pos, moves, 0, WHITE, wanted)
    return add_legal_moves(pos, moves, 0, BLACK, wanted)


@inline
def moves_without_kings(
    pos: Position, moves: Array[Move], us: Colour, allowed: Bitboard, wanted: Int
) -> Int:
    """Generate the other pieces' moves, for a side that has no checks to answer and no pins."""
    victims = pos.by_colour[us ^ 1] & allowed if wanted & WANT_NOISY else 0
    empty_targets = ~occupied_squares(pos) & allowed if wanted & WANT_QUIET else 0
    count = add_pawn_moves(pos, moves, 0, us, 0, allowed, wanted)
    if wanted & WANT_NOISY and pos.en_passant != NO_EN_PASSANT:
        count = add_en_passant(pos, moves, count, pawns_attacking(pos, pos.en_passant))
    return add_non_pawn_moves(pos, moves, count, pos.by_colour[us], victims, empty_targets)


@inline
def add_quiet_moves_to(
    pos: Position, moves: Array[Move], count: Int, targets: Array[Bitboard]
) -> Int:
    """Add the moves to these empty squares, by piece type. The mover must not be in check."""
    us = pos.side
    king = king_square(pos, us)
    count = add_pawn_moves(pos, moves, count, us, king, targets[PAWN], WANT_QUIET)
    for piece_type in range(KNIGHT, KING):
        origins = pieces_of(pos, us, piece_type) if targets[piece_type] else 0
        count = add_piece_moves(pos, moves, count, piece_type, origins, 0, targets[piece_type])
    return add_moves(moves, count, king, KING_ATTACKS[king] & ~pos.threats & targets[KING], 0)
