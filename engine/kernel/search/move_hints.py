"""What the board itself says about a quiet move, before any history does. For standard chess."""

from ..board.attacks import KNIGHT_ATTACKS, PAWN_ATTACKS, bishop_attacks, rook_attacks
from ..board.bitboards import has_square, pawn_attacks
from ..board.moves import Move, from_square, to_square
from ..board.position import Position, king_square, moved_piece, occupied_squares, pieces_of
from ..board.types import BISHOP, KING, KNIGHT, PAWN, PIECE_TYPES, QUEEN, ROOK, Bitboard, type_of
from ..dialect import Array, Int, array, inline, squares, struct
from .margins import Margins


@struct
class MoveHints:
    """Both are by the type of the piece that moves."""

    # The unattacked squares from which it would give check.
    safe_checks = array(Bitboard, PIECE_TYPES)
    # The squares on which a lesser piece would attack it.
    dangers = array(Bitboard, PIECE_TYPES)


@inline
def find_safe_checks(checks: Array[Bitboard], pos: Position) -> None:
    king = king_square(pos, pos.side ^ 1)
    checks[PAWN] = PAWN_ATTACKS[pos.side ^ 1][king]
    checks[KNIGHT] = KNIGHT_ATTACKS[king] & ~pos.threats
    checks[BISHOP] = bishop_attacks(king, occupied_squares(pos)) & ~pos.threats
    checks[ROOK] = rook_attacks(king, occupied_squares(pos)) & ~pos.threats
    checks[QUEEN] = checks[BISHOP] | checks[ROOK]
    checks[KING] = 0


@inline
def find_dangers(dangers: Array[Bitboard], pos: Position) -> None:
    them = pos.side ^ 1
    attacked = pawn_attacks(them, pieces_of(pos, them, PAWN))
    dangers[PAWN] = dangers[KING] = 0
    dangers[KNIGHT] = dangers[BISHOP] = attacked
    for square in squares(pieces_of(pos, them, KNIGHT)):
        attacked |= KNIGHT_ATTACKS[square]
    for square in squares(pieces_of(pos, them, BISHOP)):
        attacked |= bishop_attacks(square, occupied_squares(pos))
    dangers[ROOK] = attacked
    for square in squares(pieces_of(pos, them, ROOK)):
        attacked |= rook_attacks(square, occupied_squares(pos))
    dangers[QUEEN] = attacked


@inline
def find_hints(hints: MoveHints, pos: Position) -> None:
    find_safe_checks(hints.safe_checks, pos)
    find_dangers(hints.dangers, pos)


@inline
def hint_score(hints: MoveHints, margins: Margins, pos: Position, move: Move) -> Int:
    piece_type = type_of(moved_piece(pos, move))
    dangers = hints.dangers[piece_type]
    escape: Int = has_square(dangers, from_square(move))
    escape -= has_square(dangers, to_square(move))
    is_check = has_square(hints.safe_checks[piece_type], to_square(move))
    return margins.order_escape * escape + margins.order_check * is_check
