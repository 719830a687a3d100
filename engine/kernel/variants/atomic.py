"""Atomic: a capture explodes the capturer and every adjacent piece but pawns.

No capture may explode the mover's own king. So a king cannot capture, and one that touches the
other king cannot be in check. Exploding the enemy king wins, even from within check.
"""

from typing import Final

from ..board.attacks import KING_ATTACKS
from ..board.bitboards import ALL_SQUARES, LIGHT_SQUARES, bit, has_several, relative_rank_mask
from ..board.blocked_pawns import are_all_pawns_locked
from ..board.checks import attacks_without_kings, find_checks_and_pins, squares_attacking
from ..board.legality import is_legal_in_standard, is_pseudo_legal
from ..board.make_move import allow_en_passant, apply_move, passed_square, revoke_castling
from ..board.movegen import WANT_NOISY, WANT_QUIET, add_legal_moves, moves_without_kings
from ..board.moves import (
    EN_PASSANT,
    NOISY,
    Move,
    encode_move,
    from_square,
    is_en_passant,
    is_noisy,
    promotion_of,
    to_square,
)
from ..board.position import (
    Position,
    attackers_to,
    captured_type,
    king_square,
    occupied_squares,
    pieces_of,
    remove_piece,
)
from ..board.see import SEE_VALUES
from ..board.special_moves import pawns_attacking
from ..board.types import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    LOST,
    PAWN,
    QUEEN,
    ROOK,
    UNDECIDED,
    WHITE,
    WON,
    Bitboard,
    Colour,
    Outcome,
    Score,
    colour_of,
    pawn_push,
    type_of,
)
from ..dialect import Array, Int, copy, inline, kernel, squares
from ..intrinsics import popcount

# This exceeds all the other pieces that one explosion can remove.
EXPLODED_KING_VALUE: Final[Score] = 10_000


@inline
def do_kings_touch(pos: Position) -> bool:
    return KING_ATTACKS[king_square(pos, WHITE)] & pos.by_type[KING] != 0


@inline
def find_atomic_checks(pos: Position) -> None:
    if has_several(pos.by_type[KING]) and not do_kings_touch(pos):
        find_checks_and_pins(pos)
    else:
        pos.checkers = pos.pinned = 0


@inline
def atomic_threats(pos: Position) -> Bitboard:
    them = pos.side ^ 1
    occupied = occupied_squares(pos) ^ pieces_of(pos, pos.side, KING)
    return attacks_without_kings(pos, them, occupied) & ~KING_ATTACKS[king_square(pos, them)]


@inline
def exploded_pieces(pos: Position, capture: Move) -> Bitboard:
    """Return them where they stand before the move, the capturer and its victim included."""
    target = to_square(capture)
    victim = target - pawn_push(pos.side) if is_en_passant(capture) else target
    around = KING_ATTACKS[target] & occupied_squares(pos) & ~pos.by_type[PAWN]
    return around | bit(victim) | bit(from_square(capture))


@kernel
def is_atomic_king_safe_after(pos: Position, noisy: Move) -> bool:
    """The move must be pseudo-legal."""
    us = pos.side
    occupied = occupied_squares(pos)
    if captured_type(pos, noisy):
        occupied &= ~exploded_pieces(pos, noisy)
    else:
        occupied ^= bit(from_square(noisy)) | bit(to_square(noisy))
    if not occupied & pieces_of(pos, us, KING):
        return False
    if not occupied & pieces_of(pos, us ^ 1, KING) or do_kings_touch(pos):
        return True
    return not attackers_to(pos, king_square(pos, us), occupied) & occupied & pos.by_colour[us ^ 1]


@inline
def atomic_moves(pos: Position, moves: Array[Move], wanted: Int) -> Int:
    count = 0
    if wanted & WANT_NOISY:
        # An explosion can remove a checker or a pinner from afar, so each move is tested instead.
        unpinned = Position()
        copy(unpinned, pos)
        unpinned.pinned = 0
        for index in range(moves_without_kings(unpinned, moves, pos.side, ALL_SQUARES, WANT_NOISY)):
            moves[count] = moves[index]
            count += is_atomic_king_safe_after(pos, moves[index])
    return (
        add_legal_moves(pos, moves, count, pos.side, WANT_QUIET) if wanted & WANT_QUIET else count
    )


@inline
def is_legal_in_atomic(pos: Position, move: Move) -> bool:
    if is_noisy(move):
        return is_pseudo_legal(pos, move) and is_atomic_king_safe_after(pos, move)
    return is_legal_in_standard(pos, move)


@inline
def make_atomic_move(child: Position, parent: Position, move: Move) -> None:
    apply_move(child, parent, move)
    target = to_square(move)
    if is_noisy(move) and captured_type(parent, move):
        exploded = (exploded_pieces(parent, move) | bit(target)) & occupied_squares(child)
        if exploded & pieces_of(child, child.side, KING):
            revoke_castling(child, relative_rank_mask(child.side, 1))
        revoke_castling(child, exploded)
        for square in squares(exploded):
            remove_piece(child, child.board[square], square)
    passed = passed_square(parent, move)
    for origin in squares(pawns_attacking(child, passed) if passed else 0):
        if is_atomic_king_safe_after(child, encode_move(origin, passed, NOISY | EN_PASSANT)):
            allow_en_passant(child, passed)
            break


@inline
def atomic_outcome(pos: Position) -> Outcome:
    if has_several(pos.by_type[KING]):
        return UNDECIDED
    return WON if pieces_of(pos, pos.side, KING) else LOST


@inline
def are_bishops_harmless(pos: Position, owner: Colour, colour_of_squares: Bitboard) -> bool:
    """Return whether all bishops are one side's, on these squares, where it has no pawn to take."""
    strays = pos.by_type[BISHOP] & ~(pos.by_colour[owner] & colour_of_squares)
    return not strays and not pieces_of(pos, owner ^ 1, PAWN) & colour_of_squares


@inline
def is_dead_in_atomic(pos: Position) -> bool:
    if pos.by_type[QUEEN]:
        return False
    others = occupied_squares(pos) & ~pos.by_type[KING]
    bishops = pos.by_type[BISHOP]
    if not pos.by_type[PAWN] and popcount(others) <= 2:
        is_one_sided = not others & pos.by_colour[WHITE] or not others & pos.by_colour[BLACK]
        if not has_several(others) or (is_one_sided and others == pos.by_type[KNIGHT]):
            return True
        if not is_one_sided and others == bishops and popcount(bishops & LIGHT_SQUARES) == 1:
            return True
    if pos.by_type[KNIGHT] | pos.by_type[ROOK] or not are_all_pawns_locked(pos):
        return False
    owner = WHITE if bishops & pos.by_colour[WHITE] else BLACK
    their_squares = LIGHT_SQUARES if bishops & LIGHT_SQUARES else ALL_SQUARES ^ LIGHT_SQUARES
    return not bishops or are_bishops_harmless(pos, owner, their_squares)


@kernel
def explosion_gain(pos: Position, move: Move) -> Score:
    """Return the material that the move wins. Nothing is left to recapture, so this is all."""
    if not is_noisy(move):
        return 0
    if not captured_type(pos, move):
        return SEE_VALUES[promotion_of(move)] - SEE_VALUES[PAWN]
    exploded = exploded_pieces(pos, move)
    if exploded & pos.by_type[KING]:
        return EXPLODED_KING_VALUE
    gain = 0
    for square in squares(exploded):
        value = SEE_VALUES[type_of(pos.board[square])]
        gain += -value if colour_of(pos.board[square]) == pos.side else value
    return gain


@inline
def find_squares_that_threaten_explosion(pos: Position, targets: Array[Bitboard]) -> None:
    """Add the squares from which each piece type attacks the enemy king, or a piece beside it."""
    us = pos.side
    king = king_square(pos, us ^ 1)
    occupied = occupied_squares(pos)
    victims = (KING_ATTACKS[king] | bit(king)) & pos.by_colour[us ^ 1]
    for victim in squares(victims & ~KING_ATTACKS[king_square(pos, us)]):
        for piece_type in range(PAWN, QUEEN):
            targets[piece_type] |= squares_attacking(victim, us, piece_type, occupied)
    targets[QUEEN] = targets[BISHOP] | targets[ROOK]
