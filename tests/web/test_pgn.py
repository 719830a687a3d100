import random

import chess
import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.web.explain.pgn import MAX_CHARACTERS, MAX_PLIES, read_study
from bot.web.positions import legal_steps
from engine import InputError

MOVES = ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5", "e1g1"]
CLEAN = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O"


def moves_of(text):
    return [move.uci() for move in read_study(None, text).board.move_stack]


@pytest.mark.parametrize(
    "text",
    [
        f'\ufeff[Event "A"]\r\n[White "B"]\r\n\r\n{CLEAN} *\r\n',
        f'My best game (so far)\n\n[Event "The "Open""] [Site "?"]\n{CLEAN} \xbd\u2013\xbd',
        f"```pgn\n{CLEAN}\n```",
        "1.e4 e5\n\n2.Nf3 2\u2026Nc6\n\n3.Bc4\xa0Bc5 4.0-0",
        "1. e4 e5 2. \u2658f3 \u265ec6 3. \u2657c4 \u265dc5 4. O\u2013O",
        "e4, e5, nf3, nc6, Bc4, Bc5, o-o",
        "1. e2-e4 e7-e5 2. Ng1-f3 Nb8-c6 3. Bf1-c4 Bf8-c5 4. O-O",
        " ".join(MOVES),
        "1. e4! $1 {a (b\n} e5 ; d5\n2. Nf3 (2. f4 {)} (2. d4)) 2... Nc6 3. Bc4 +/- Bc5 ?! 4. O-O",
        f'{CLEAN} 1-0\n\n[Event "Next"]\n\n1. d4 (1. c4',
    ],
)
def test_a_game_as_people_paste_it_reads_like_a_clean_one(text):
    assert moves_of(text) == MOVES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. e4 e5 2. Sf3", "White's move 2: 'Sf3' is not a legal move"),
        ("1. e4 -- 2. e5", "Black's move 1: '--'"),
        ("1. e4 {a\n\n2. Nf3", "the comment in line 1 has no closing"),
        ("1. e4 (1. d4", "a variation has no closing"),
        ("1. e4\ne5)", "in line 2 closes no variation"),
        ("[White Ann]\n1. e4", "the tag in line 1 must look like"),
        ('[Variant "Atomic"]\n1. e4', "not Atomic"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]\n1. e4', "White has no king"),
        (" \n", "there are no moves here"),
        pytest.param("e4 " * (MAX_PLIES + 1), "limit of 600 moves", id="many moves"),
        pytest.param("(" * (MAX_CHARACTERS + 1), "limit of 200,000 characters", id="long"),
    ],
)
def test_a_bad_game_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_study(None, text)


def test_what_is_left_out_is_told():
    study = read_study(None, "1. e4 (1. d4) a6 2. e5 d5 3. exd6e.p. 1-0 1. c4")
    assert study.notices == ["variations are left out", "only the first game is shown"]
    assert (study.board.peek().uci(), study.tags) == ("e5d6", {"RESULT": "1-0"})


def test_a_fen_in_the_field_for_games_is_a_position():
    fen = "r3k3/8/8/8/8/8/8/4K2R b Kq - 3 20"
    assert read_study(None, f"{fen}\n").board.fen() == fen


@pytest.mark.parametrize("seed", range(10))
def test_what_python_chess_writes_is_read_back(seed):
    rng = random.Random(seed)
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if seed % 2 else chess.Board()
    while board.ply() < 200 and not board.is_game_over():
        moves = list(board.legal_moves)
        board.push(rng.choice([move for move in moves if board.is_castling(move)] or moves))
    assert read_study(None, str(chess.pgn.Game.from_board(board))).board == board


@given(st.lists(st.sampled_from([*CLEAN.split(), *'[]{}();"$%/\n', "[FEN ", "0-1", "\ud800", "é"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        board = read_study(None, " ".join(pieces)).board
    except InputError:
        return
    assert board.move_stack


def test_a_drop_never_means_both_castling_and_a_plain_king_move():
    for number in range(0, 960, 7):
        board = chess.Board.from_chess960_pos(number)
        for square in chess.SquareSet(board.occupied & ~board.kings & ~board.rooks & ~board.pawns):
            board.remove_piece_at(square)
        steps = legal_steps(board)
        drops = [(step["uci"][:2], target) for step in steps for target in step["targets"]]
        assert len(set(drops)) == len(drops)
        assert any(step["san"].startswith("O-O") for step in steps)
