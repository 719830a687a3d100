"""A sensible move without the engine, for when it fails."""

from collections.abc import Collection

import chess

_PAWNS = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_MATE = 1000


def fallback_move(board: chess.Board, refused: Collection[chess.Move] = ()) -> chess.Move:
    """Mates in one if it can, and otherwise keeps the most material after the best reply."""
    board = board.copy(stack=False)
    legal = list(board.legal_moves)
    candidates = [move for move in legal if move not in refused] or legal
    return max(candidates, key=lambda move: (_worth(board, move), _centralising(move)))


def _centralising(move: chess.Move) -> int:
    def from_centre(square: chess.Square) -> int:
        return abs(2 * chess.square_file(square) - 7) + abs(2 * chess.square_rank(square) - 7)

    return from_centre(move.from_square) - from_centre(move.to_square)


def _worth(board: chess.Board, move: chess.Move) -> int:
    gain = _gain(board, move)
    board.push(move)
    losses = [_threat(board, reply) for reply in board.legal_moves]
    is_mate = not losses and board.is_check()
    board.pop()
    return _MATE if is_mate else gain - max(losses, default=gain)


def _threat(board: chess.Board, reply: chess.Move) -> int:
    gain = _gain(board, reply)
    at_risk = _value(board.piece_type_at(reply.from_square))
    board.push(reply)
    is_mate = board.is_checkmate()
    if board.is_attacked_by(board.turn, reply.to_square):
        gain -= at_risk
    board.pop()
    return _MATE if is_mate else gain


def _gain(board: chess.Board, move: chess.Move) -> int:
    taken = (board.piece_type_at(move.to_square) or chess.PAWN) if board.is_capture(move) else None
    return _value(taken) + _value(move.promotion)


def _value(piece: chess.PieceType | None) -> int:
    return _PAWNS.get(piece, 0) if piece else 0
