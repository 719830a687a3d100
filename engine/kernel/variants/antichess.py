"""Antichess: captures are compulsory, the king is an ordinary piece, and having no move wins."""

from ..board.bitboards import ALL_SQUARES, LIGHT_SQUARES, king_attacks
from ..board.blocked_pawns import are_all_pawns_locked
from ..board.checks import attacks_without_kings
from ..board.legality import is_pseudo_legal
from ..board.make_move import allow_en_passant, apply_move, passed_square
from ..board.movegen import WANT_NOISY, WANT_QUIET, add_piece_moves, moves_without_kings
from ..board.moves import KING_PROMOTION, Move, is_en_passant, promotion_of, to_square
from ..board.position import NO_EN_PASSANT, Position, occupied_squares, pieces_of
from ..board.special_moves import pawns_attacking
from ..board.types import BISHOP, BLACK, KING, PAWN, QUEEN, WHITE, Bitboard, Colour
from ..dialect import Array, Int, inline, kernel


@kernel
def attacks_of_side(pos: Position, colour: Colour) -> Bitboard:
    kings = pieces_of(pos, colour, KING)
    return attacks_without_kings(pos, colour, occupied_squares(pos)) | king_attacks(kings)


@inline
def find_compulsory_captures(pos: Position) -> None:
    victims = attacks_of_side(pos, pos.side) & pos.by_colour[pos.side ^ 1]
    pos.must_capture = victims != 0 or pos.en_passant != NO_EN_PASSANT


@inline
def antichess_moves(pos: Position, moves: Array[Move], wanted: Int) -> Int:
    us = pos.side
    allowed = pos.by_colour[us ^ 1] if pos.must_capture else ALL_SQUARES
    count = moves_without_kings(pos, moves, us, allowed, wanted)
    if wanted & WANT_NOISY:
        other_moves = count
        for index in range(other_moves):
            if promotion_of(moves[index]) == QUEEN:
                moves[count] = moves[index] | KING_PROMOTION
                count += 1
    victims = pos.by_colour[us ^ 1] if wanted & WANT_NOISY else 0
    empty_targets = ~occupied_squares(pos) & allowed if wanted & WANT_QUIET else 0
    return add_piece_moves(
        pos, moves, count, KING, pieces_of(pos, us, KING), victims, empty_targets
    )


@inline
def is_legal_in_antichess(pos: Position, move: Move) -> bool:
    captures = pos.board[to_square(move)] != 0 or is_en_passant(move)
    return captures == pos.must_capture and is_pseudo_legal(pos, move)


@inline
def make_antichess_move(child: Position, parent: Position, move: Move) -> None:
    apply_move(child, parent, move)
    passed = passed_square(parent, move)
    if passed and pawns_attacking(child, passed):
        allow_en_passant(child, passed)


@inline
def is_dead_in_antichess(pos: Position) -> bool:
    """Each side has bishops on a colour of its own, and any pawns are locked on that colour."""
    if occupied_squares(pos) != pos.by_type[BISHOP] | pos.by_type[PAWN]:
        return False
    if not pieces_of(pos, WHITE, BISHOP) or not pieces_of(pos, BLACK, BISHOP):
        return False
    light = occupied_squares(pos) & LIGHT_SQUARES
    are_apart = light == pos.by_colour[WHITE] or light == pos.by_colour[BLACK]
    return are_apart and are_all_pawns_locked(pos)
