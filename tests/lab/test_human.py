"""Training and checking the model of people's moves, on games that a rule makes up."""

import lzma
import random

import chess
import numpy as np
import pytest
import typer

from engine.human.model_file import read_parameters
from engine.kernel.human.architecture import UNIT
from engine.native.loader import kernel
from lab import check_human, train_human
from lab.errors import LabError
from lab.games.players import Player
from lab.human import game_checks, move_checks
from lab.human.batches import batches, read_all
from lab.human.games import read_games
from lab.human.held_out import Turn

HEADINGS = "white_rating\tblack_rating\tbase_seconds\tincrement_seconds\tyear\tmoves"


def pawn_pusher(seed, plies=14):
    """After 1. e4 or 1. d4, both sides move a pawn whenever they can."""
    board, rng, sans = chess.Board(), random.Random(seed), []
    while len(sans) < plies and (moves := list(board.legal_moves)):
        pawn_moves = [move for move in moves if board.pawns & chess.BB_SQUARES[move.from_square]]
        move = rng.choice(pawn_moves or moves) if sans else board.parse_san("ed"[seed % 2] + "4")
        sans.append(board.san_and_push(move))
    return " ".join(sans)


def write_table(path, rows):
    path.write_bytes(lzma.compress("\n".join([HEADINGS, *rows, ""]).encode()))
    return path


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows = [f"1000\t1400\t600\t0\t2022\t{pawn_pusher(seed)}" for seed in range(40)]
    rows.append("1500\t1500\t600\t0\t2013\te4")
    return write_table(tmp_path_factory.mktemp("games") / "games.tsv.xz", rows)


def test_old_games_are_left_out_and_a_twentieth_is_held_out(table):
    training, held_out = read_games(table)
    assert (len(training), len(held_out)) == (38, 2)
    assert [Turn(training[0], ply).rating for ply in (0, 1)] == [1000, 1400]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"plain text", "compressed by xz"),
        (lzma.compress(b"year\n2022\n"), "no column 'black_rating'"),
        (lzma.compress(f"{HEADINGS}\n1000\t?\t600\t0\t2022\te4\n".encode()), "line 2"),
        (lzma.compress(f"{HEADINGS}\n".encode()), "too few"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, content, message):
    (path := tmp_path / "games.tsv.xz").write_bytes(content)
    with pytest.raises(LabError, match=message):
        read_games(path)


@pytest.mark.slow
def test_the_trained_model_learns_the_rule_and_the_kernel_agrees_with_pytorch(table, tmp_path):
    torch = pytest.importorskip("torch")
    from lab.human.trainer import HumanTrainer

    train_human.main(table, tmp_path, epochs=30, workers=1)
    files = [tmp_path / f"{name}-0000.npz" for name in ("training", "held-out")]
    trainer = HumanTrainer(files[:1], files[1:], 30, tmp_path / "checkpoint.pt")
    assert list(trainer.train()) == []

    (batch,) = batches(read_all(files[1:]))
    parameters = read_parameters((tmp_path / "human.nn").read_bytes())
    with torch.no_grad():
        expected = trainer.model(batch).numpy()
    moves_by_position = np.split(batch.move_records, np.cumsum(batch.move_counts)[:-1])
    for position, moves, row in zip(
        batch.position_records, moves_by_position, expected, strict=True
    ):
        logits = kernel.MovePredictor().logits(parameters, position.data, moves.data.cast("B"))
        assert np.array(logits) / UNIT == pytest.approx(row[: len(moves)], abs=0.1)
        # The first key is the piece-square that the move leaves, and the pawns' come first.
        assert moves[np.argmax(logits), -2] < 64


@pytest.mark.slow
def test_the_checks_fail_for_games_that_no_person_would_play(tmp_path, capsys, monkeypatch):
    # In shorter games so few positions are judged that the errors may match by chance.
    rows = [f"1000\t1400\t600\t0\t2022\t{pawn_pusher(seed, plies=40)}" for seed in range(40)]
    table = write_table(tmp_path / "games.tsv.xz", rows)
    monkeypatch.setattr(move_checks, "JUDGE_LIMITS", "depth 3")
    with pytest.raises(typer.Exit) as ending:
        check_human.main(table, ["guesses", "errors", "openings"], judge="zeitnot", workers=1)
    printed = capsys.readouterr().out
    assert ending.value.exit_code == 1
    for name in ("Moves guessed, mean", "Chances given away, 800 to 1200", "Replies to 1. e4"):
        assert any(line.startswith(name) and "MISSED" in line for line in printed.splitlines())


@pytest.mark.slow
def test_the_ladder_and_the_mates_play_real_games(monkeypatch):
    monkeypatch.setattr(game_checks, "GAMES_PER_JOB", 2)
    monkeypatch.setattr(game_checks, "RATING_GAP", 1800)
    monkeypatch.setattr(game_checks, "MATING_TARGETS", {2400: {"Q": 100, "R": 100}})
    monkeypatch.setattr(game_checks, "DEFENDER_LIMITS", "depth 4")
    trial = move_checks.Trial([], [], 0, 4, Player.parse("zeitnot"), 1)
    (gap,) = game_checks.check_ladder(trial)
    assert (gap.name, gap.value > 350, gap.is_met) == ("2400 against 600", True, False)
    assert [figure.value for figure in game_checks.check_mates(trial)] == [100, 100]
