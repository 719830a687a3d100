import random
from collections import Counter

import chess
import pytest

from engine import Book, BookRules, Engine, InputError, Limits, risks_draw
from tests.engine.helpers import board_after, entry

READY_TO_CASTLE = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5"


@pytest.fixture
def book(tmp_path):
    weights = {"e2e4": 60, "d2d4": 30, "c2c4": 10, "a2a3": 0, "e2e5": 900}
    entries = [entry(chess.Board(), move, weight) for move, weight in weights.items()]
    entries.append(entry(board_after("startpos", READY_TO_CASTLE), "e1h1", 1))
    (tmp_path / "book.bin").write_bytes(b"".join(sorted(entries)))
    return Book(tmp_path / "book.bin")


def choices(book, **rules):
    rng = random.Random(1)
    return Counter(str(book.choose(chess.Board(), BookRules(**rules), rng)) for _ in range(600))


def test_weighted_choice_follows_the_weights_and_has_no_minimum(book):
    drawn = choices(book, min_weight=50)
    assert set(drawn) == {"e2e4", "d2d4", "c2c4"}
    assert drawn["e2e4"] > 1.5 * drawn["d2d4"] > 3 * drawn["c2c4"]


@pytest.mark.parametrize(
    ("min_weight", "normalization", "moves"),
    [
        (0, "none", "e2e4 d2d4 c2c4 a2a3"),
        (1, "none", "e2e4 d2d4 c2c4"),
        (30, "sum", "e2e4 d2d4"),
        (50, "sum", "e2e4"),
        (50, "max", "e2e4 d2d4"),
        (61, "none", "None"),
    ],
)
def test_uniform_choice_keeps_to_the_minimum(book, min_weight, normalization, moves):
    drawn = choices(
        book, selection="uniform_random", min_weight=min_weight, normalization=normalization
    )
    assert set(drawn) == set(moves.split())
    assert max(drawn.values()) < 1.5 * min(drawn.values())


def test_the_best_move_is_the_heaviest_legal_one(book):
    assert set(choices(book, selection="best_move")) == {"e2e4"}


def test_castling_is_read_and_the_book_ends_at_its_depth(book):
    board = board_after("startpos", READY_TO_CASTLE)
    assert book.choose(board, BookRules(max_depth=4)).uci() == "e1g1"
    assert book.choose(board, BookRules(max_depth=3)) is None
    assert book.choose(board_after("startpos", "h2h4")) is None


@pytest.mark.parametrize(
    "content", [None, b"", b"short", random.Random(1).randbytes(1600)], ids=range(4)
)
def test_a_file_that_is_no_book_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "bad.bin").write_bytes(content)
    with pytest.raises(InputError, match=r"bad\.bin"):
        Book(tmp_path / "bad.bin")


def test_the_shipped_book_varies_the_opening_and_plays_no_bad_move():
    book, engine, rng = Book(), Engine(hash_mb=2), random.Random(1)
    lines = set()
    for _ in range(30):
        board = chess.Board()
        while move := book.choose(board, rng=rng):
            board.push(move)
        lines.add(board.fen())
        assert abs(engine.search(board, Limits(nodes=20_000)).score_cp) < 100, board.fen()
    assert len(lines) >= 10


QUEEN_UP = "4k3/8/8/8/8/8/8/Q3K3 b - - {} 90"


@pytest.mark.parametrize(
    ("clock", "moves", "is_played"),
    [
        (0, "e8d8 a1a2 d8d7", True),
        (0, "e8e7 a1a2 e7e8", False),
        (0, "e8e7 a1a2 e7e8 a2a1 e8e7 a1a2 e7e8", False),
        (0, "e8e7 a1a2 e7e8 a2a1 e8e7 a1a2 e7d8", False),
        (95, "e8d8 a1a2 d8d7", False),
    ],
    ids=["safe", "repeats", "repeats twice", "lets them repeat twice", "fifty moves"],
)
def test_a_book_move_that_leads_towards_a_draw_is_left_to_the_search(
    tmp_path, clock, moves, is_played
):
    board = board_after(QUEEN_UP.format(clock), moves)
    (tmp_path / "book.bin").write_bytes(entry(board, "a2a1", 1))
    assert (Book(tmp_path / "book.bin").choose(board) is not None) == is_played


def test_a_mate_and_a_pawn_move_risk_no_draw_however_late():
    board = chess.Board("7k/8/6K1/8/8/8/7P/R7 w - - 99 80")
    safe = {move.uci() for move in board.legal_moves if not risks_draw(board, move)}
    assert safe == {"a1a8", "h2h3", "h2h4"}
