import random
import re

import chess
import pytest

from engine import InputError, parse_fen, parse_move
from tests.engine.typed_moves import CASES


@pytest.mark.parametrize(("fen", "text", "meant"), CASES)
def test_a_typed_move_is_played_refused_or_asked_about(fen, text, meant):
    board = parse_fen(fen).board
    if len(meant) == 1:
        assert [board.san(parse_move(board, text))] == meant
        return
    choice = meant and f"could be {', '.join(meant[:-1])} or {meant[-1]}: say which"
    with pytest.raises(InputError, match=re.escape(choice or "is not a legal move")):
        parse_move(board, text)


@pytest.mark.parametrize("seed", range(4))
def test_every_legal_move_is_read_back_from_each_notation(seed):
    rng = random.Random(seed)
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if seed % 2 else chess.Board()
    while board.ply() < 200 and (moves := list(board.legal_moves)):
        for move in moves if board.ply() % 9 == 0 else ():
            spellings = (board.san(move), board.lan(move), move.uci())
            assert {parse_move(board, text) for text in spellings} == {move}
        board.push(rng.choice(moves))
