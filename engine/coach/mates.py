"""Names the pattern of a checkmate."""

from typing import NamedTuple

import chess

from engine.coach.geometry import defenders
from engine.coach.words import piece


class MatePattern(NamedTuple):
    # Only the best known patterns have a name.
    motif: str | None
    remark: str


def mate_pattern(board: chess.Board) -> MatePattern | None:
    """`board` is the mated position."""
    king = board.king(board.turn)
    assert king is not None
    around, own = chess.BB_KING_ATTACKS[king], board.occupied_co[board.turn]
    if board.checkers() & board.knights and not around & ~own:
        return MatePattern("smothered_mate", f"{piece(board, king)} is smothered by its own pieces")
    back_rank = chess.BB_RANK_1 if board.turn == chess.WHITE else chess.BB_RANK_8
    exits = chess.SquareSet(around & ~back_rank)
    if chess.BB_SQUARES[king] & back_rank and board.checkers() & back_rank and not exits - own:
        # On Lichess, the theme is kept for a king that only its own pieces hold there.
        is_pure = not any(board.is_attacked_by(not board.turn, square) for square in exits)
        remark = f"{piece(board, king)} is shut in on the back rank"
        return MatePattern("back_rank_mate" if is_pure else None, remark)
    for checker in board.checkers() & around:
        for guard in defenders(board, checker, attacker=king):
            return MatePattern(
                None, f"{piece(board, checker)} is defended by {piece(board, guard)}"
            )
    return None
