"""Translates between python-chess and the kernel."""

import struct

import chess
import chess.variant

from engine.board.validation import check_position, promoted_pieces
from engine.kernel.board.counters import CHECKS_GIVEN, counter_field
from engine.kernel.board.moves import (
    DROP,
    FLAG_MASK,
    KING_PROMOTION,
    NOISY,
    dropped_type,
    from_square,
    is_castling,
    promotion_of,
    to_square,
)
from engine.kernel.board.types import BLACK, CRAZYHOUSE_REPETITION_PLIES, FIFTY_MOVES, WHITE
from engine.kernel.human.recent_moves import RECENT_FIELDS, RECENT_MOVES

# The words that `engine.kernel.board.packed_position` reads.
PACKED_POSITION = struct.Struct("=11Q")
# A variant's position has these two more: its counters, and its promoted pieces.
PACKED_EXTRAS = struct.Struct("=2Q")


def _counter(colour: chess.Color, counter: int, count: int) -> int:
    field = counter_field(WHITE if colour == chess.WHITE else BLACK, counter)
    return field & ~(field << count)


def _pack_extras(board: chess.Board) -> bytes:
    if isinstance(board, chess.variant.CrazyhouseBoard):
        pockets = (
            _counter(colour, piece_type, board.pockets[colour].count(piece_type))
            for colour in chess.COLORS
            for piece_type in range(chess.PAWN, chess.KING)
        )
        return PACKED_EXTRAS.pack(sum(pockets), promoted_pieces(board))
    if isinstance(board, chess.variant.ThreeCheckBoard):
        given = (_counter(c, CHECKS_GIVEN, 3 - board.remaining_checks[c]) for c in chess.COLORS)
        return PACKED_EXTRAS.pack(sum(given), 0)
    return b"" if board.uci_variant == "chess" else PACKED_EXTRAS.pack(0, 0)


def _halfmove_clock(board: chess.Board) -> int:
    has_fifty_move_rule = board.uci_variant != "crazyhouse"
    return max(0, min(board.halfmove_clock, FIFTY_MOVES)) if has_fifty_move_rule else 0


def _pack(board: chess.Board) -> bytes:
    can_take = board.has_legal_en_passant() and not board.status() & chess.STATUS_INVALID_EP_SQUARE
    return PACKED_POSITION.pack(
        board.pawns,
        board.knights,
        board.bishops,
        board.rooks,
        board.queens,
        board.kings,
        board.occupied_co[chess.BLACK],
        board.turn == chess.BLACK,
        board.clean_castling_rights(),
        board.ep_square if can_take else 0,
        _halfmove_clock(board),
    ) + _pack_extras(board)


def encode_position(board: chess.Board) -> bytearray:
    """Check a board and pack it for the kernel. Raises `PositionError` if it is impossible."""
    check_position(board)
    # While a board has a move stack, python-chess takes its castling rights on trust.
    return bytearray(_pack(board.copy(stack=False)))


def encode_without(board: chess.Board, square: chess.Square) -> bytearray:
    """Pack a checked board without one piece, which must not be a king.

    The result may be an illegal position, so it can be evaluated but not searched.
    """
    reduced = board.copy(stack=False)
    reduced.remove_piece_at(square)
    reduced.ep_square = None
    return bytearray(_pack(reduced))


def encode_game(board: chess.Board) -> bytearray:
    """Pack the position, and then the earlier ones that it could repeat, latest first."""
    packed_positions = encode_position(board)
    is_crazyhouse = board.uci_variant == "crazyhouse"
    earlier = board.copy(
        stack=CRAZYHOUSE_REPETITION_PLIES if is_crazyhouse else _halfmove_clock(board)
    )
    while earlier.move_stack and earlier.pop() != chess.Move.null():
        packed_positions += _pack(earlier)
    return packed_positions


def encode_recent_moves(board: chess.Board) -> bytearray:
    """Pack the last moves, latest first, as `engine.kernel.human.recent_moves` reads them."""
    packed = bytearray()
    earlier = board.copy(stack=RECENT_MOVES)
    while earlier.move_stack and (move := earlier.pop()):
        target, captured = move.to_square, earlier.piece_type_at(move.to_square)
        if earlier.is_castling(move):
            file = 6 if earlier.is_kingside_castling(move) else 2
            target, captured = chess.square(file, chess.square_rank(target)), None
        elif earlier.is_en_passant(move):
            captured = chess.PAWN
        moved = earlier.piece_type_at(move.from_square)
        packed += bytes((move.from_square, target, moved or 0, captured or 0))
    return packed.ljust(RECENT_MOVES * RECENT_FIELDS, b"\0")


def decode_move(move: int, chess960: bool) -> chess.Move:
    origin, target = from_square(move), to_square(move)
    if move & (FLAG_MASK | NOISY) == DROP:
        return chess.Move(target, target, drop=dropped_type(move))
    if move & (FLAG_MASK | NOISY) == KING_PROMOTION:
        return chess.Move(origin, target, chess.KING)
    if is_castling(move) and not chess960:
        target = origin + 2 if target > origin else origin - 2
    return chess.Move(origin, target, promotion_of(move) or None)
