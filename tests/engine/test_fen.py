import contextlib

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Engine, Limits, NoLegalMoveError, PositionError, parse_fen
from tests.engine.helpers import KIWIPETE

AFTER_E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1"
FOUR_FIELDS = AFTER_E4.removesuffix(" 0 1")


@pytest.mark.parametrize(
    "text",
    [
        AFTER_E4,
        FOUR_FIELDS,
        FOUR_FIELDS.removesuffix(" -"),
        f'  "{AFTER_E4}"\r\n',
        f"'{FOUR_FIELDS}'",
        f"\ufeff\u201c{FOUR_FIELDS.replace('-', chr(0x2013))}\u201d",
        f'[FEN "{AFTER_E4}"]',
        f"FEN: {AFTER_E4}",
        f"position fen {AFTER_E4}",
        AFTER_E4.replace(" ", " \t\u00a0"),
        AFTER_E4.replace(" ", "_"),
        AFTER_E4.replace("/", "/ "),
        AFTER_E4.replace(" - ", " e3 "),
        AFTER_E4.replace(" 0 1", " 0 0"),
        f'{FOUR_FIELDS} bm e5; id "one";',
        f"{FOUR_FIELDS} noop;",
        f"{FOUR_FIELDS} resign",
        f"{FOUR_FIELDS} tcgs 7",
        f"{FOUR_FIELDS} draw_offer; bm e5;",
        f'{FOUR_FIELDS} Rating2 1500; c0 "a; hmvc 9; b";',
        f'{FOUR_FIELDS} x "y";',
        f"{AFTER_E4} D20 123; D21 456",
        pytest.param(f'{FOUR_FIELDS} c0 "{"long " * 700}";', id="long comment"),
    ],
)
def test_a_pasted_fen_reads_like_a_clean_one(text):
    board, notices = parse_fen(text)
    assert (board.fen(), board.chess960, notices) == (AFTER_E4, False, ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("hello", "8 ranks"),
        ("4k3/8/8/8/8/8/8/4K3", "side to move is missing"),
        ("4k3/8/8/8/8/8/8/4K4 w", "rank 1 has 9 squares"),
        ("4k3/8/8/8/3x4/8/8/4K3 w", "'x' in rank 4"),
        ("4k3/8/8/8/44/8/8/4K3 w", "'44' in rank 4"),
        ("4k3/8/8/8/8/8/8/4K3 white", "w or b"),
        ("4k3/8/8/8/8/8/8/4K3 w xyz -", "castling"),
        ("4k3/8/8/8/8/8/8/4K3 w - e9", "en passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1 1", "halfmove clock"),
        ("4k3/8/8/8/8/8/8/4K3 w - - x 1", "halfmove clock"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 x", "move number"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 moves e1e2", "'moves e1e2'"),
        ("4k3/8/8/8/8/8/8/4K3 w - - moves e1e2;", "'moves'"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 Ke2 Ke7", "'Ke2 Ke7'"),
        ("8/" * 5000, "longer than"),
        ("4k3/8/8/8/8/8/8/8 w", "White has no king"),
        ("k3k3/8/8/8/8/8/8/4K3 w", "Black has 2 kings"),
        ("4k3/8/8/8/8/N7/PPPPPPPP/RNBQKBNR w", "too many pieces"),
        ("4k3/8/8/8/8/P7/PPPPPPPP/4K3 w", "too many pawns"),
        ("P3k3/8/8/8/8/8/8/4K3 w", "pawn stands on the first or last rank"),
        ("4k3/4R3/8/8/8/8/8/4K3 w", "side not to move is in check"),
        ("8/8/8/8/8/8/4k3/4K3 w", "side not to move is in check"),
    ],
)
def test_a_bad_fen_is_refused_with_its_cause(text, cause):
    with pytest.raises(PositionError, match=cause):
        parse_fen(text)


@pytest.mark.parametrize(
    ("text", "kept", "notice"),
    [
        ("r3k3/8/8/8/8/8/8/4K2R w KQkq -", "Kq -", "castling rights Qk"),
        ("r4rk1/8/8/8/8/8/8/R4RK1 w KQkq -", "- -", "castling rights KQkq"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6", "- -", "en passant square d6"),
        ("4k3/8/8/3pP3/8/8/8/4K3 w - a1", "- -", "en passant square a1"),
    ],
)
def test_impossible_rights_are_dropped_with_a_notice(text, kept, notice):
    board, notices = parse_fen(text)
    assert board.epd().endswith(kept)
    assert len(notices) == 1
    assert notice in notices[0]


@pytest.mark.parametrize("rights", ["KQkq", "GBgb"])
def test_chess960_rights_are_recognised_in_both_spellings(rights):
    board = parse_fen(f"1rk3r1/8/8/8/8/8/8/1RK3R1 w {rights} - 0 1").board
    assert board.chess960
    assert board.castling_rights == chess.BB_B1 | chess.BB_G1 | chess.BB_B8 | chess.BB_G8


@pytest.mark.parametrize(
    "operations", ["hmvc 98; fmvn 70;", 'id "fmvn 3"; fmvn 70;hmvc 98', "98 70 hmvc 1;"]
)
def test_an_epd_gives_its_counters_as_operations(operations):
    assert parse_fen(f"{FOUR_FIELDS} {operations}").board.fen() == f"{FOUR_FIELDS} 98 70"


@pytest.mark.parametrize("name", ["wac", "ecm-gcp", "zugzwang"])
def test_a_published_suite_has_the_positions_that_python_chess_reads(outside_data, name):
    lines = outside_data(f"suites/{name}.epd").read_text().strip().splitlines()
    expected = [chess.Board(" ".join(line.split()[:4])).epd() for line in lines]
    assert [parse_fen(line).board.epd() for line in lines] == expected


@pytest.mark.parametrize(
    ("fen", "chess960", "is_chess960"),
    [
        ("r3k2r/8/8/8/8/8/8/R3K2R w AHah", False, False),
        ("r3k2r/8/8/8/8/8/8/R3K2R w AHah", None, True),
        ("1r2k2r/8/8/8/8/8/8/1R2K2R w HBhb", False, True),
    ],
)
def test_file_letters_for_ordinary_rooks_need_not_be_chess960(fen, chess960, is_chess960):
    board = parse_fen(fen, chess960=chess960).board
    assert (board.chess960, board.castling_rights) == (is_chess960, board.rooks)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 70), st.sampled_from([*"pkKQRrN18/ -we3\u00e9", ""]))))
def test_a_damaged_fen_is_refused_or_played(edits):
    symbols = [*KIWIPETE, " ", " ", " ", " "]
    for index, symbol in edits:
        symbols[index] = symbol
    with contextlib.suppress(PositionError):
        board = parse_fen("".join(symbols)).board
        assert Engine(hash_mb=1).search(board, Limits(nodes=200)).move in board.legal_moves


@settings(max_examples=300)
@given(
    st.lists(st.integers(0, 63), min_size=2, max_size=24, unique=True),
    st.lists(st.sampled_from("pnbrqPNBRQ"), min_size=22, max_size=22),
    st.sampled_from(["w", "b"]),
)
def test_any_accepted_arrangement_can_be_searched(squares, symbols, side):
    scattered = chess.BaseBoard(None)
    for square, symbol in zip(squares, ["K", "k", *symbols], strict=False):
        on_back_rank = chess.BB_SQUARES[square] & chess.BB_BACKRANKS
        scattered.set_piece_at(
            square, chess.Piece.from_symbol("R" if on_back_rank and symbol in "pP" else symbol)
        )
    try:
        board = parse_fen(f"{scattered.board_fen()} {side} KQkq -").board
    except PositionError:
        return
    try:
        move = Engine(hash_mb=1).search(board, Limits(nodes=2000, move_time_ms=50)).move
    except NoLegalMoveError:
        move = None
    assert move in (list(board.legal_moves) or [None])
