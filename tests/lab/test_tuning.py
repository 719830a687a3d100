"""From games to samples, and from samples to weights, margins and a book."""

import os
import shutil

import chess
import numpy as np
import pytest

from engine import Book, Weights
from engine.board.encoding import encode_position
from engine.kernel.eval.terms import BISHOP_PAIR, FEW_PAWNS, PAWN_VALUE, QUEEN_VALUE
from engine.native.loader import kernel
from lab import book, data, spsa, symmetry, tune
from lab.errors import LabError
from lab.games.players import DEBIAN_GAMES_FOLDER
from lab.samples.shards import (
    as_packed_positions,
    fens_of,
    make_samples,
    packed_positions_of,
    read_shard,
    shard_length,
    write_shard,
)
from lab.tuning.traces import as_matrix, trace_samples
from lab.tuning.weights_file import as_toml
from tests.engine.helpers import random_game


@pytest.fixture(scope="module")
def boards():
    return [
        chess.Board(f"{board.board_fen()} {'bw'[board.turn]}")
        for seed in range(6)
        for board in random_game(seed)
    ]


@pytest.fixture(scope="module")
def samples(boards):
    return make_samples(
        as_packed_positions(list(map(encode_position, boards))),
        [0] * len(boards),
        [1] * len(boards),
    )


@pytest.fixture
def openings(tmp_path):
    (tmp_path / "start.epd").write_text(chess.STARTING_FEN)
    return tmp_path / "start.epd"


def test_samples_keep_their_positions(tmp_path, boards, samples):
    write_shard(tmp_path / "0.samples", samples)
    packed_positions = packed_positions_of(read_shard(tmp_path / "0.samples"))
    assert [packed.tobytes() for packed in packed_positions] == [
        encode_position(board) for board in boards
    ]
    assert fens_of(packed_positions) == [board.fen() for board in boards]


@pytest.mark.slow
def test_samples_are_quiet_and_scored_from_whites_side(tmp_path, openings):
    if not shutil.which("stockfish", path=f"{DEBIAN_GAMES_FOLDER}:{os.environ['PATH']}"):
        pytest.skip("Stockfish is not installed")
    data.main(tmp_path / "data", [openings], 1, games_per_shard=100, workers=1)
    made = read_shard(tmp_path / "data" / "000000.samples")
    assert not any(chess.Board(fen).is_check() for fen in fens_of(packed_positions_of(made)))
    ours = trace_samples(made).evaluate(as_matrix(Weights.load()))[0]
    assert np.corrcoef(ours, made["score"])[0, 1] > 0.8
    assert np.corrcoef(made["result"], made["score"])[0, 1] > 0.3


@pytest.mark.slow
def test_a_deleted_shard_is_made_again_though_there_are_enough_positions(tmp_path, openings):
    def generate(positions):
        data.main(tmp_path, [openings], positions, teacher="zeitnot", games_per_shard=2, workers=1)
        return {path: path.read_bytes() for path in tmp_path.glob("*.samples")}

    whole = generate(600)
    min(whole).unlink()
    assert generate(1) == whole


def test_an_impossible_opening_is_named_before_any_game(tmp_path, openings):
    openings.write_text(f"{chess.STARTING_FEN}\n8/8/8/8/8/8/8/K7 w - -")
    with pytest.raises(LabError, match=r"start\.epd, line 2: .*Black has no king"):
        data.main(tmp_path / "data", [openings], 1, teacher="zeitnot")


def test_a_teacher_that_does_not_answer_is_an_error(tmp_path, openings):
    with pytest.raises(LabError, match="true died"):
        data.main(tmp_path / "data", [openings], 1, teacher="true", games_per_shard=2, workers=1)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda raw: raw[:-1], "cut or damaged"),
        (lambda raw: b"PK" + raw, "not a shard"),
        (lambda raw: raw[:999] + bytes([raw[999] ^ 1]) + raw[1000:], "cut or damaged"),
        (lambda raw: raw[:8] + b"\4" + raw[9:], "version 4"),
    ],
)
def test_a_bad_shard_is_refused(tmp_path, samples, damage, cause):
    path = tmp_path / "0.samples"
    write_shard(path, samples)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(LabError, match=cause):
        read_shard(path)


def test_the_trace_rebuilds_the_score(boards, samples):
    weights = Weights.load()
    tracer = kernel.Tracer(weights.packed)
    rebuilt = trace_samples(samples).evaluate(as_matrix(weights))[0]
    for board, score in zip(boards, rebuilt, strict=True):
        tracer.set_position(encode_position(board))
        assert abs(tracer.evaluate() - score) <= 1, board.fen()


@pytest.mark.parametrize("weight", [PAWN_VALUE, BISHOP_PAIR, FEW_PAWNS + 6])
def test_the_gradient_matches_a_small_step(samples, weight):
    traces, weights = trace_samples(samples), as_matrix(Weights.load()).astype(np.float64)
    scores, halves, used = traces.evaluate(weights)
    gradient = traces.gradient(weights, halves, used, slope=2 * scores)
    weights[weight, 1] += 1e-4
    measured = ((traces.evaluate(weights)[0] ** 2).sum() - (scores**2).sum()) / 1e-4
    assert measured != 0
    assert gradient[weight, 1] == pytest.approx(measured, rel=1e-3)


def test_written_weights_read_back_the_same(tmp_path):
    (tmp_path / "weights.toml").write_text(as_toml(Weights.load()))
    assert Weights.load(tmp_path / "weights.toml") == Weights.load()


@pytest.mark.slow
def test_data_resumes_and_the_tuner_learns_from_it(tmp_path, openings, capsys):
    def generate(positions):
        data.main(tmp_path / "data", [openings], positions, teacher="zeitnot", games_per_shard=12)
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "data").glob("*.samples")}

    first = generate(1)
    assert generate(sum(map(shard_length, first)) + 1).items() > first.items()

    def loss_after(epochs):
        tune.main([tmp_path / "data"], tmp_path / "fitted.toml", epochs=epochs)
        return float(capsys.readouterr().out.split("loss ")[1].split(",")[0])

    assert loss_after(30) < 0.5 * loss_after(1)
    fitted = Weights.load(tmp_path / "fitted.toml")
    assert fitted.mg[PAWN_VALUE] + fitted.eg[PAWN_VALUE] == pytest.approx(200, abs=1)
    assert fitted.mg[QUEEN_VALUE] > 500
    assert (tmp_path / "fitted.png").read_bytes().startswith(b"\x89PNG")


def test_tuning_by_play_moves_the_margins(tmp_path, openings, capsys):
    def margins_after(games):
        spsa.main(tmp_path / str(games), openings, games=games, nodes=100)
        return capsys.readouterr().out

    assert margins_after(4) != margins_after(24)


def test_a_generated_book_is_read_back_and_grows(tmp_path):
    book.main(tmp_path, tmp_path / "book.bin", positions=1, nodes=20_000)
    board, small = chess.Board(), Book(tmp_path / "book.bin")
    board.push(max(small.moves(board), key=small.moves(board).get))
    assert not small.moves(board)
    book.main(tmp_path, tmp_path / "book.bin", positions=6, nodes=20_000)
    assert small.moves(board)


def test_the_symmetry_check_passes(capsys):
    with pytest.raises(symmetry.typer.Exit) as ended:
        symmetry.main(positions=300)
    assert not ended.value.exit_code
    assert "300 of 300" in capsys.readouterr().out
