import chess
import pytest

from bot.analysis.draw_rules import draw_notice

OUT_AND_BACK = "Nf3 Nf6 Ng1 Ng8 "
ROOK_UP = "7k/8/6K1/8/8/8/8/R7 w - - {} 80"


@pytest.mark.parametrize(
    ("fen", "moves", "notice"),
    [
        (chess.STARTING_FEN, "Nf3 Nf6 Ng1", None),
        (chess.STARTING_FEN, OUT_AND_BACK, "has occurred before"),
        (chess.STARTING_FEN, OUT_AND_BACK + "Nf3 Nf6 Ng1", "Black can draw by repetition with Ng8"),
        (chess.STARTING_FEN, OUT_AND_BACK * 2, "has occurred three times"),
        (ROOK_UP.format(59), "", None),
        (ROOK_UP.format(99), "", "49 moves have passed without a capture or a pawn move. At 50"),
        (ROOK_UP.format(99), "Ra2", "a draw by the fifty-move rule can be claimed"),
        (ROOK_UP.format(99), "Ra8#", None),
    ],
)
def test_a_draw_is_mentioned_when_it_is_near(fen, moves, notice):
    board = chess.Board(fen)
    for san in moves.split():
        board.push_san(san)
    before = board.copy()
    said = draw_notice(board)
    assert said is None if notice is None else notice in said
    assert (board, board.move_stack) == (before, before.move_stack)
