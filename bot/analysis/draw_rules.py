"""The draws that depend on the moves before a position, which no evaluation of a board can see."""

import chess

MENTIONED_FROM_PLIES = 60
# A position can arise for the third time no sooner than eight plies after the first.
PLIES_BEFORE_A_THIRD_TIME = 7


def draw_notice(board: chess.Board) -> str | None:
    """Say what repetition and the fifty-move rule mean here, if either is near."""
    if not any(board.legal_moves):
        return None
    return " ".join(filter(None, [_repetition(board), _fifty_moves(board)])) or None


def _repetition(board: chess.Board) -> str | None:
    if board.is_repetition(3):
        return "This position has occurred three times, so a draw by repetition can be claimed."
    if board.halfmove_clock >= PLIES_BEFORE_A_THIRD_TIME:
        repeating = [board.san(move) for move in list(board.legal_moves) if _is_third(board, move)]
        if repeating:
            side = chess.COLOR_NAMES[board.turn].title()
            return f"{side} can draw by repetition with {' or '.join(repeating)}."
    if board.is_repetition(2):
        return "This position has occurred before. A third time is a draw by repetition."
    return None


def _is_third(board: chess.Board, move: chess.Move) -> bool:
    board.push(move)
    is_third = board.is_repetition(3)
    board.pop()
    return is_third


def _fifty_moves(board: chess.Board) -> str | None:
    if board.halfmove_clock < MENTIONED_FROM_PLIES:
        return None
    passed = f"{board.halfmove_clock // 2} moves have passed without a capture or a pawn move"
    if board.is_fifty_moves():
        return f"{passed}, so a draw by the fifty-move rule can be claimed."
    return f"{passed}. At 50, the fifty-move rule draws the game."
