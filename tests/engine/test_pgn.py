import io
import random

import chess
import chess.pgn
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import InputError
from engine.board.pgn import MAX_PLIES, read_game
from engine.board.pgn_tokens import MAX_CHARACTERS

MOVES = ["e2e4", "e7e5", "g1f3", "b8c6", "f1c4", "f8c5", "e1g1"]
CLEAN = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O"


def moves_of(text):
    return [move.uci() for move in read_game(None, text).board.move_stack]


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
        f"{CLEAN} 1-0 {{never closed [nor this",
        "1. e4+- e5 \u2192 2. Nf3\xb1 Nc6 \u25a1 3. Bc4= Bc5 (3... -- 4. Z0) 4. 0 - 0*",
    ],
)
def test_a_game_as_people_paste_it_reads_like_a_clean_one(text):
    assert moves_of(text) == MOVES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. e4 e5 2. Sf3", "White's move 2: 'Sf3' is not a legal move"),
        ("1. d4 d5 2. Nf3 e6 3. Nd2", "White's move 3: 'Nd2' could be Nbd2 or Nfd2"),
        ("1. e4 {a\n\n2. Nf3", "the comment in line 1 has no closing"),
        ("1. e4 (1. d4", "a variation has no closing"),
        ("1. e4\ne5)", "in line 2 closes no variation"),
        ("[White Ann]\n1. e4", "the tag in line 1 must look like"),
        ('[Variant "Atomic"]\n1. e4', "not Atomic"),
        ('[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]\n1. e4', "White has no king"),
        (" \n", "there are no moves here"),
        pytest.param("e4 " * (MAX_PLIES + 1), "limit of 600 moves", id="many moves"),
        pytest.param("(" * (MAX_CHARACTERS + 1), "limit of 200,000 characters", id="long"),
        pytest.param(f"1. e4 {{{' ' * MAX_CHARACTERS}}} *", "limit of 200,000", id="long comment"),
        pytest.param(f"1. e4 {' ' * MAX_CHARACTERS} e5", "limit of 200,000", id="long gap"),
    ],
)
def test_a_bad_game_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read_game(None, text)


def test_what_is_left_out_is_told():
    study = read_game(None, "1. e4 (1. d4) a6 2. e5 d5 3. exd6e.p. 1-0 1. c4")
    assert study.notices == ["variations are left out", "only the first game is shown"]
    assert (study.board.peek().uci(), study.tags) == ("e5d6", {"RESULT": "1-0"})


@pytest.mark.parametrize(
    "tag",
    [
        *(f'[{name} "x"]' for name in ("Time-Control", "A+B", "No#", "a=b", "a:b", "1st", "A_b")),
        r'[Event "a \"]\" \\ b"]',
        r'[Site "C:\games"]',
        '[Event "no bracket"',
        pytest.param(f'[Event "{"long" * 400}"]', id="long"),
    ],
)
def test_a_tag_is_read_as_python_chess_reads_it(tag):
    text = f'{tag}\n[White "Ann"]\n\n{CLEAN}'
    expected = chess.pgn.read_headers(io.StringIO(text))
    assert len(expected) == 2
    assert read_game(None, text).tags == {name.upper(): tag for name, tag in expected.items()}
    assert moves_of(text) == MOVES


@pytest.mark.parametrize(
    ("spellings", "result"),
    [
        ("1-0|1:0|1 - 0|1\u20130|1-O|+:-|+--|1F-0F", "1-0"),
        ("0-1|0:1|0 - 1|O-1|-:+|--+", "0-1"),
        ("1/2-1/2|1/2|\xbd|\xbd:\xbd|1/2 - 1/2|0.5-0.5|0,5:0,5|=-=", "1/2-1/2"),
        ("0-0|0:0|0 - 0|0\u20130|-:-|0F-0F", "0-0"),
        ("0-1/2", "0-1/2"),
        ("0-0.5", "0-0.5"),
    ],
)
def test_a_result_is_no_move_however_it_is_spelt(spellings, result):
    either_can_castle = "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5"
    for spelling in spellings.split("|"):
        for text, plies in (
            (f"{either_can_castle} {spelling}", 6),
            (f'[Result "{spelling}"]\n{either_can_castle} 4. d3 {spelling}\n\n[Event "Next"]', 7),
            (f"{either_can_castle} 4. 0-0 0-0 {spelling}", 8),
        ):
            study = read_game(None, text)
            assert (study.board.ply(), study.tags["RESULT"]) == (plies, result), text


@pytest.mark.parametrize(
    ("ending", "plies", "notices"),
    [
        ("4. 0-0", 7, []),
        ("4. d3 0-0 *", 8, []),
        ("4. d3 4... 0-0", 8, []),
        ("4. d3 0-0", 8, ["the last 0-0 is read as castling, and not as a result"]),
        ("0-0", 6, ["the last 0-0 is read as a result, and not as castling"]),
    ],
)
def test_a_last_0_0_that_could_be_either_gets_a_notice(ending, plies, notices):
    study = read_game(None, f"1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 {ending}")
    assert (study.board.ply(), study.notices) == (plies, notices)


@pytest.mark.parametrize("null", ["--", "Z0", "0000", "@@@@", "null"])
def test_a_game_is_shown_up_to_a_null_move(null):
    study = read_game(None, f"1. e4 e5 2. Nf3 {null} 3. Nxe5 *")
    assert study.board.ply() == 3
    assert study.notices == ["Black's move 2 is a null move, so the game stops there"]


@pytest.mark.parametrize("result", ["1-0", ""])
def test_of_a_large_file_the_first_game_is_read(result):
    study = read_game(None, f'[Event "A"]\n\n{CLEAN} {result}\n\n' * MAX_CHARACTERS)
    assert (study.board.ply(), study.notices) == (len(MOVES), ["only the first game is shown"])


def test_of_a_file_of_positions_the_first_is_read():
    first, second = "4k3/8/8/8/8/8/8/4K2R w K -", "4k3/8/8/8/8/8/8/R3K3 w - -"
    study = read_game(None, f"# Endings\n{first} bm O-O;\n" + f"{second} hmvc 9;\n" * 10_000)
    assert study.board.fen() == f"{first} 0 1"
    assert study.notices == ["only the first position is shown"]


def test_every_exported_game_has_the_moves_that_python_chess_reads(outside_data):
    text = outside_data("human/analysed.pgn").read_text(encoding="utf-8")
    stream, start, games = io.StringIO(text), 0, 0
    while board := chess.pgn.read_game(stream, Visitor=chess.pgn.BoardBuilder):
        assert read_game(None, text[start : stream.tell()]).board.move_stack == board.move_stack
        start, games = stream.tell(), games + 1
    assert games == 250


def test_a_fen_in_the_field_for_games_is_a_position():
    fen = "r3k3/8/8/8/8/8/8/4K2R b Kq - 3 20"
    assert read_game(None, f"{fen}\n").board.fen() == fen


@pytest.mark.parametrize("seed", range(10))
def test_what_python_chess_writes_is_read_back(seed):
    rng = random.Random(seed)
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if seed % 2 else chess.Board()
    while board.ply() < 200 and not board.is_game_over():
        moves = list(board.legal_moves)
        board.push(rng.choice([move for move in moves if board.is_castling(move)] or moves))
    assert read_game(None, str(chess.pgn.Game.from_board(board))).board == board


@given(st.lists(st.sampled_from([*CLEAN.split(), *'[]{}();"$%/\n', "[FEN ", "0-1", "\ud800", "é"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        board = read_game(None, " ".join(pieces)).board
    except InputError:
        return
    assert board.move_stack
