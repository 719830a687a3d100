import chess

from bot.analysis.positions import legal_steps


def test_a_drop_never_means_both_castling_and_a_plain_king_move():
    for number in range(0, 960, 7):
        board = chess.Board.from_chess960_pos(number)
        for square in chess.SquareSet(board.occupied & ~board.kings & ~board.rooks & ~board.pawns):
            board.remove_piece_at(square)
        steps = legal_steps(board)
        drops = [(step["uci"][:2], target) for step in steps for target in step["targets"]]
        assert len(set(drops)) == len(drops)
        assert any(step["san"].startswith("O-O") for step in steps)
