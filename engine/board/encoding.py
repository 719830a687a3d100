"""Translates between python-chess and the kernel."""

import struct

import chess

from engine.board.fen import check_position
from engine.kernel.board.moves import is_castling, origin_of, promotion_of, target_of
from engine.kernel.board.types import FIFTY_MOVES

# The words that `engine.kernel.board.packed_position` reads.
SETUP = struct.Struct("=11Q")


def _pack(board: chess.Board) -> bytes:
    can_take = board.has_legal_en_passant() and not board.status() & chess.STATUS_INVALID_EP_SQUARE
    return SETUP.pack(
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
        max(0, min(board.halfmove_clock, FIFTY_MOVES)),
    )


def encode_position(board: chess.Board) -> bytearray:
    """The one way into the kernel for a board. Raises `PositionError` for an impossible one."""
    check_position(board)
    # While a board has a move stack, python-chess takes its castling rights on trust.
    return bytearray(_pack(board.copy(stack=False)))


def encode_without(board: chess.Board, square: chess.Square) -> bytearray:
    """A checked board less one man, not a king. It may be illegal, and can only be evaluated."""
    lessened = board.copy(stack=False)
    lessened.remove_piece_at(square)
    lessened.ep_square = None
    return bytearray(_pack(lessened))


def encode_game(board: chess.Board) -> bytearray:
    """The position, then the earlier ones that it could repeat, latest first."""
    setups = encode_position(board)
    earlier = board.copy(stack=max(0, min(board.halfmove_clock, FIFTY_MOVES)))
    while earlier.move_stack and earlier.pop() != chess.Move.null():
        setups += _pack(earlier)
    return setups


def decode_move(move: int, chess960: bool) -> chess.Move:
    origin, target = origin_of(move), target_of(move)
    if is_castling(move) and not chess960:
        target = origin + 2 if target > origin else origin - 2
    return chess.Move(origin, target, promotion_of(move) or None)
