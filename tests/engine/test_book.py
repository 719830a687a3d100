import random
import struct
from collections import Counter

import chess
import chess.polyglot
import pytest

from engine import Book, BookRules, Engine, InputError, Limits
from tests.engine.helpers import board_after

READY_TO_CASTLE = "e2e4 e7e5 g1f3 b8c6 f1c4 f8c5"


def entry(board, uci, weight):
    move = chess.Move.from_uci(uci)
    code = move.from_square << 6 | move.to_square
    return struct.pack(">QHHI", chess.polyglot.zobrist_hash(board), code, weight, 0)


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
    book, judge, rng = Book(), Engine(hash_mb=2), random.Random(1)
    lines = set()
    for _ in range(30):
        board = chess.Board()
        while move := book.choose(board, rng=rng):
            board.push(move)
        lines.add(board.fen())
        assert abs(judge.search(board, Limits(nodes=20_000)).score_cp) < 100, board.fen()
    assert len(lines) >= 10
