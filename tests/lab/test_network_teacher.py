"""The teacher here is a file in Stockfish's format that only counts material."""

import struct

import chess
import numpy as np
import pytest

from engine.board.encoding import encode_position
from lab import data
from lab.errors import LabError
from lab.samples.shards import fens_of, packed_positions_of, read_shard
from lab.samples.stockfish_file import SIGNATURE, load_teacher

WIDTH, KING_SQUARES = 3072, 32
# For each plane of features: our pawns, theirs, our knights and so on, and last the kings.
PLANE_VALUES = [sign * 6000 * pawns for pawns in (1, 3, 3, 5, 9) for sign in (1, -1)] + [0]


def leb128(number):
    low, rest = number & 127, number >> 7
    return bytes([low]) if rest == -(low >> 6) else bytes([low | 128]) + leb128(rest)


def compressed(encoded):
    return b"COMPRESSED_LEB128" + struct.pack("<I", len(encoded)) + encoded


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    values = b"".join(leb128(value) * 64 * 8 for value in PLANE_VALUES) * KING_SQUARES
    bucket_bytes = 4 + 16 * (4 + WIDTH) + 32 * (4 + 32) + 4 + 32
    parts = [
        SIGNATURE + struct.pack("<I4sI", 4, b"test", 0),
        compressed(bytes(WIDTH)),
        compressed(bytes(KING_SQUARES * len(PLANE_VALUES) * 64 * WIDTH)),
        compressed(values),
        bytes(8 * bucket_bytes),
    ]
    path = tmp_path_factory.mktemp("teacher") / "material.nnue"
    path.write_bytes(b"".join(parts))
    yield path
    load_teacher.cache_clear()


@pytest.mark.parametrize(("turn", "sign"), [("w", 1), ("b", -1)])
def test_a_score_is_the_movers_and_grows_with_the_material_on_the_board(teacher, turn, sign):
    board = chess.Board(f"4k3/p7/8/8/8/8/8/R3K3 {turn}")
    assert load_teacher(teacher).score(encode_position(board)) == sign * (400 * 307 // 300)


def test_samples_are_quiet_scored_from_whites_side_and_repeatable(teacher, tmp_path):
    (tmp_path / "start.epd").write_text(chess.STARTING_FEN)

    def generate(name):
        settings = {"teacher": str(teacher), "games_per_shard": 4, "workers": 1}
        data.main(tmp_path / name, [tmp_path / "start.epd"], 1, **settings)
        return read_shard(tmp_path / name / "000000.samples")

    samples = generate("first")
    boards = list(map(chess.Board, fens_of(packed_positions_of(samples))))
    values = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
    leads = [
        sum(v * (fen.count(p.upper()) - fen.count(p)) for p, v in values.items())
        for fen in map(chess.Board.board_fen, boards)
    ]
    assert len(boards) > 500
    assert not any(board.is_check() for board in boards)
    assert list(np.sign(samples["score"])) == list(np.sign(leads))
    assert samples.tobytes() == generate("second").tobytes()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: b"", "not the large network"),
        (lambda raw: raw[:20], "cut short or damaged"),
        (lambda raw: raw[:9999], "cut short or damaged"),
        (lambda raw: raw[:-1], "cut short or damaged"),
    ],
)
def test_a_wrong_file_is_refused_before_any_game(teacher, tmp_path, damage, cause):
    (tmp_path / "bad.nnue").write_bytes(damage(teacher.read_bytes()))
    with pytest.raises(LabError, match=cause):
        data.main(tmp_path / "data", [], teacher=str(tmp_path / "bad.nnue"))
    assert not (tmp_path / "data").exists()
