"""A sensible move without the engine, for when it fails."""

from collections.abc import Collection

import chess
import chess.variant

_PAWNS = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_WIN = 1000


def fallback_move(board: chess.Board, refused: Collection[chess.Move] = ()) -> chess.Move:
    """Wins in one if it can, and otherwise keeps the most material after the best reply."""
    board = board.copy(stack=False)
    legal = list(board.legal_moves)
    candidates = [move for move in legal if move not in refused] or legal
    return max(candidates, key=lambda move: (_worth(board, move), _progress(board, move)))


def _progress(board: chess.Board, move: chess.Move) -> int:
    """Of moves that are worth the same, prefer one towards the centre, or the king's in a race."""
    if isinstance(board, chess.variant.RacingKingsBoard):
        ranks = chess.square_rank(move.to_square) - chess.square_rank(move.from_square)
        return ranks if move.from_square == board.king(board.turn) else 0

    def from_centre(square: chess.Square) -> int:
        return abs(2 * chess.square_file(square) - 7) + abs(2 * chess.square_rank(square) - 7)

    return from_centre(move.from_square) - from_centre(move.to_square)


def _worth(board: chess.Board, move: chess.Move) -> int:
    gain = _gain(board, move)
    board.push(move)
    # The mask leaves out drops, which take nothing and can be hundreds.
    losses = [_threat(board, reply) for reply in board.generate_legal_moves(board.occupied)]
    won = _won_by_last_move(board)
    board.pop()
    return won * _WIN if won else gain - max(losses, default=gain)


def _threat(board: chess.Board, reply: chess.Move) -> int:
    gain = _gain(board, reply)
    at_risk = _value(board.piece_type_at(reply.from_square))
    board.push(reply)
    won = _won_by_last_move(board)
    if board.piece_at(reply.to_square) and board.is_attacked_by(board.turn, reply.to_square):
        gain -= at_risk
    board.pop()
    return won * _WIN if won else gain


def _won_by_last_move(board: chess.Board) -> int:
    """Return 1 if it has won the game, -1 if it has lost it, and otherwise 0."""
    return (board.is_variant_loss() or board.is_checkmate()) - board.is_variant_win()


def _gain(board: chess.Board, move: chess.Move) -> int:
    if isinstance(board, chess.variant.AtomicBoard) and board.is_capture(move):
        mover, before = board.turn, _balance(board, board.turn)
        board.push(move)
        after = _balance(board, mover)
        board.pop()
        return after - before
    taken = (board.piece_type_at(move.to_square) or chess.PAWN) if board.is_capture(move) else None
    gain = _value(taken) + _value(move.promotion)
    return -gain if isinstance(board, chess.variant.AntichessBoard) else gain


def _balance(board: chess.Board, color: chess.Color) -> int:
    return sum(
        value * (len(board.pieces(kind, color)) - len(board.pieces(kind, not color)))
        for kind, value in _PAWNS.items()
    )


def _value(piece: chess.PieceType | None) -> int:
    return _PAWNS.get(piece, 0) if piece else 0
