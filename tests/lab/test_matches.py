import json
import math
import random
import shlex
import subprocess
import sys
from pathlib import Path

import chess
import chess.pgn
import chess.variant
import pytest
from distributed import LocalCluster

from lab import match, mate_problems
from lab import openings as openings_command
from lab.errors import LabError
from lab.games.elo import SPRT_BOUND, estimate, log_likelihood_ratio
from lab.games.openings import read_positions
from lab.games.pairs import PairsJob, TimeControl, play_pairs
from lab.games.players import Player

FAULTY_ENGINE = """
import sys, time
for line in sys.stdin:
    if line.startswith("uci\\n"):
        print("option name Hash type spin\\nuciok", flush=True)
    if line.startswith("isready"):
        print("readyok", flush=True)
    if line.startswith("go"):
        {}
"""


def faulty(tmp_path, on_go):
    (tmp_path / "faulty.py").write_text(FAULTY_ENGINE.format(on_go))
    return Player.parse(shlex.join([sys.executable, str(tmp_path / "faulty.py")]))


@pytest.fixture
def openings(tmp_path):
    (tmp_path / "openings.epd").write_text(
        f"{chess.Board().epd()}\n{chess.Board.from_chess960_pos(5).fen()}\n" * 2
    )
    return tmp_path / "openings.epd"


def test_elo_of_a_known_score():
    elo, low, high = estimate([1, 0.5] * 50)
    assert elo == pytest.approx(400 * math.log10(3))
    # Pairs that score 0.75 give or take 0.25, a hundred of them: 0.701 to 0.799.
    assert (low, high) == pytest.approx((148, 240), abs=3)


def test_the_interval_covers_the_truth_about_as_often_as_it_claims():
    rng = random.Random(1)
    runs = [
        estimate([rng.choice([0, 0.25, 0.5, 0.5, 0.75, 1]) for _ in range(100)]) for _ in range(400)
    ]
    assert 0.92 < sum(low < 0 < high for _, low, high in runs) / len(runs) < 0.98


@pytest.mark.parametrize(("scores", "passes"), [([0.5, 0.75], True), ([0.25, 0.75], False)])
def test_the_sequential_test_decides_the_right_way(scores, passes):
    assert abs(log_likelihood_ratio(scores, 0, 10)) < SPRT_BOUND
    assert log_likelihood_ratio(scores * 2000, 0, 10) * (1 if passes else -1) > SPRT_BOUND


def test_a_match_finds_the_stronger_side_writes_pgn_and_resumes(tmp_path, openings, capsys):
    def play(games):
        match.main(
            "zeitnot", "zeitnot,Level=1", openings, "nodes=4000", games, folder=tmp_path / "m"
        )
        return capsys.readouterr().out

    assert "4 games, +4 =0 -0" in play(4)
    first_pairs = (tmp_path / "m" / "pairs-000000.json").stat().st_mtime_ns
    assert "6 games, +6 =0 -0" in play(6)
    assert (tmp_path / "m" / "pairs-000000.json").stat().st_mtime_ns == first_pairs
    with (tmp_path / "m" / "games.pgn").open() as pgn:
        games = list(iter(lambda: chess.pgn.read_game(pgn), None))
    assert [game.headers["Result"] for game in games] == ["1-0", "0-1"] * 3
    assert not any(game.errors for game in games)
    with pytest.raises(LabError, match="other settings"):
        match.main("zeitnot", "zeitnot", openings, "nodes=4000", 4, folder=tmp_path / "m")


@pytest.mark.slow
def test_a_match_runs_on_a_dask_cluster(tmp_path, openings, capsys):
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        match.main(
            "zeitnot",
            "zeitnot",
            openings,
            "depth=1",
            2,
            folder=tmp_path,
            cluster=cluster.scheduler_address,
        )
        assert cluster.scheduler.n_tasks == 1
    assert len(json.loads((tmp_path / "pairs-000000.json").read_text())) == 1


@pytest.mark.parametrize(
    ("on_go", "pace", "reason"),
    [
        ("sys.exit()", "depth=1", "died"),
        ("print('bestmove a1a8', flush=True)", "depth=1", "illegal"),
        ("time.sleep(0.2); print('bestmove a2a3', flush=True)", "0.1", "lost on time"),
    ],
)
def test_a_fault_forfeits_the_game(tmp_path, on_go, pace, reason):
    player = faulty(tmp_path, on_go)
    (pair,) = play_pairs(PairsJob(player, player, TimeControl.parse(pace), {0: chess.STARTING_FEN}))
    assert pair.points == [0, 1]
    assert [reason in forfeit for forfeit in pair.forfeits] == [True, True]


def test_an_openings_file_reads_the_same_however_it_was_saved(tmp_path):
    text = f'# Mine\r\n\r\n"{chess.STARTING_FEN}"\r\n{chess.Board().epd()} bm e4; id "x";\r\n'
    (tmp_path / "saved.epd").write_bytes(text.encode("utf-16"))
    assert read_positions(tmp_path / "saved.epd") == [chess.Board().epd()] * 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["zeitnot", "nobody"], "no program called"),
        (["zeitnot", "zeitnot,Hush=1"], "no option called"),
        (["zeitnot", "zeitnot,NetworkFile=typo.nn"], "cannot read typo.nn"),
        (["zeitnot", "it's"], "cannot read the command"),
    ],
)
def test_a_mistake_exits_with_2_and_its_cause(openings, arguments, cause):
    command = [
        sys.executable,
        "-m",
        "lab.match",
        *arguments,
        "--openings",
        openings,
        "--games",
        "2",
    ]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, cause in run.stderr, "Traceback" in run.stderr) == (2, True, False)


def test_made_openings_are_distinct_and_repeatable(tmp_path):
    def make(name, seed):
        openings_command.main(tmp_path / name, count=4, nodes=1000, seed=seed)
        return read_positions(tmp_path / name)

    first = make("first.epd", 1)
    assert len(set(first)) == 4
    assert first == make("again.epd", 1) != make("other.epd", 2)


def test_the_shipped_openings_are_enough_for_a_thousand_different_games():
    shipped = Path(openings_command.__file__).with_suffix(".epd")
    assert len(set(read_positions(shipped))) == 500


def test_games_that_would_only_repeat_are_refused(openings):
    with pytest.raises(LabError, match="would repeat"):
        match.main("zeitnot", "zeitnot", openings, "depth=1", 20)


@pytest.mark.parametrize("variant", ["crazyhouse", "threeCheck"])
def test_a_variant_is_played_from_its_own_openings(tmp_path, capsys, variant):
    openings_command.main(tmp_path / "level.epd", count=2, nodes=1000, variant=variant)
    match.main(
        "zeitnot",
        "zeitnot",
        tmp_path / "level.epd",
        "nodes=200",
        4,
        None,
        tmp_path,
        variant,
        workers=1,
    )
    assert "Forfeits: none" in capsys.readouterr().out
    with (tmp_path / "games.pgn").open() as file:
        end = chess.pgn.read_game(file).end().board()
    assert type(end) is chess.variant.find_variant(variant)
    assert end.is_game_over(claim_draw=True)


def test_only_the_mates_that_an_engine_reports_are_counted(tmp_path, capsys):
    problems = ["7k/8/6K1/8/8/8/8/R7 w - -", "7k/8/6K1/8/8/8/8/R7 b - -", chess.STARTING_FEN]
    (tmp_path / "mates.epd").write_text("\n".join(problems))
    mate_problems.main(tmp_path / "mates.epd", ["zeitnot"], move_ms=300)
    assert capsys.readouterr().out == "zeitnot: 1 of 3\n"
