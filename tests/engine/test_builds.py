import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import engine
from engine.bench import BENCH_POSITIONS, bench
from tests.engine.helpers import OTHER_VARIANTS, random_variant_game, zeitnot

INTERPRETED = os.environ | {"ZEITNOT_KERNEL": "interpreted"}


def transcript(script, env):
    output = zeitnot("uci", input=script, env=env).stdout
    # Only a search that has gone on for a while reports its bounds.
    return re.sub(r"(nps|time) \d+|.*bound .*\n", "", output)


@pytest.mark.slow
@pytest.mark.parametrize("evaluation", ["classical", "network"])
def test_a_search_is_the_same_compiled_and_interpreted(evaluation):
    """A whole bench of any depth takes minutes interpreted, so this goes deep on two positions."""
    script = f"setoption name Evaluation value {evaluation}\n" + "".join(
        f"position fen {fen}\ngo nodes 1500\n"
        for fen in BENCH_POSITIONS.read_text().splitlines()[9::21]
    )

    assert "info depth 5" in transcript(script, os.environ) == transcript(script, INTERPRETED)


@pytest.mark.slow
@pytest.mark.parametrize("variant", OTHER_VARIANTS)
def test_a_variant_is_searched_alike_compiled_and_interpreted(variant):
    *_, board = random_variant_game(variant, seed=2, max_plies=16)
    script = (
        f"setoption name UCI_Variant value {variant}\nposition fen {board.fen()}\ngo nodes 400\n"
    )
    assert "info depth 2" in transcript(script, os.environ) == transcript(script, INTERPRETED)


@pytest.mark.slow
def test_the_bench_is_the_same_compiled_and_interpreted():
    interpreted = zeitnot("bench", "--depth", "1", env=INTERPRETED)
    assert interpreted.stdout.split()[:1] == [str(bench(1).nodes)], interpreted.stderr


def test_the_version_names_the_build():
    assert engine.processor_level() in zeitnot("--version").stdout


@pytest.fixture
def engine_copy(tmp_path):
    return Path(shutil.copytree(Path(engine.__file__).parent, tmp_path / "engine"))


def import_error(engine_copy):
    command = [sys.executable, "-c", "from engine import Engine"]
    run = subprocess.run(
        command, cwd=engine_copy.parent, capture_output=True, text=True, check=False
    )
    return run.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", ["api.py", "intrinsics.h", "search/negamax.py", "eval/new.py"])
def test_a_stale_build_is_an_error_that_says_what_to_run(engine_copy, name):
    with (engine_copy / "kernel" / name).open("a") as source:
        source.write("# edited\n")
    assert "has changed since it was compiled: run `make kernel`" in import_error(engine_copy)


def test_a_broken_build_never_falls_back_to_the_interpreter(engine_copy):
    for library in engine_copy.glob("native/*.so"):
        library.write_bytes(b"")
    assert "run `make kernel`" in import_error(engine_copy)


def test_an_unknown_build_is_refused():
    run = zeitnot("bench", env=os.environ | {"ZEITNOT_KERNEL": "v9"})
    assert run.returncode == 1
    assert "interpreted" in run.stderr
    assert "Traceback" not in run.stderr


def test_the_product_never_imports_the_kernels_tables_as_python():
    """Filling them takes the interpreter seconds, which every start would pay."""
    modules = "bot.process.service, bot.analysis.worker, engine.coach.review, engine.human.opponent"
    script = f"import sys, {modules}; print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "engine.human.predictor" in imported
    assert "engine.kernel.board.attacks" not in imported
