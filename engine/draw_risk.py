"""Whether a move that was chosen without the game's history is safe to play."""

import chess

# In plies without a capture or a pawn move. Openings stay well below this.
LONGEST_QUIET_RUN = 20


def risks_draw(board: chess.Board, move: chess.Move) -> bool:
    """Whether `move` leads towards a draw by repetition or by the fifty-move rule.

    Books and stored analysis know a position, but not how it came about. Where this is true, a
    search should choose: it takes the draw only if there is nothing better.
    """
    if board.is_zeroing(move):
        return False
    after = board.copy(stack=LONGEST_QUIET_RUN)
    after.push(move)
    if after.is_checkmate():
        return False
    is_late = after.halfmove_clock > LONGEST_QUIET_RUN
    return is_late or after.is_repetition(2) or after.can_claim_threefold_repetition()
