import re
from pathlib import Path

import chess
import numpy as np
import pytest
from scipy.special import expit

from engine import Network
from engine.wdl import MIDDLEGAME_MATERIAL, SHIPPED_MODEL, WdlModel
from lab import wdl
from lab.errors import LabError
from tests.engine.helpers import KIWIPETE
from tests.engine.networks import probe_for, uniform_network

OPENINGS = Path(wdl.__file__).with_name("openings.epd")


def test_the_fit_finds_the_model_that_made_the_results():
    rng, true = np.random.default_rng(1), WdlModel(170, -0.8, 35, 0.3)
    scores, materials = rng.integers(-400, 400, 30_000), rng.integers(14, 78, 30_000)
    half_win = true.half_win + true.half_win_slope * (materials - MIDDLEGAME_MATERIAL)
    spread = true.spread + true.spread_slope * (materials - MIDDLEGAME_MATERIAL)
    wins, losses = (expit((lead - half_win) / spread) for lead in (scores, -scores))
    lots = rng.random(len(scores))
    results = (lots < wins).astype(int) - (lots > 1 - losses)
    fitted = wdl.fit_model(list(zip(scores, materials, results, strict=True)))
    assert fitted == pytest.approx(true, rel=0.03, abs=0.08)


def test_a_network_is_scaled_to_the_usual_pawn(tmp_path, capsys):
    doubled, out = tmp_path / "doubled.nn", tmp_path / "new" / "scaled.nn"
    doubled.write_bytes(wdl.scaled_network(Network.load(), 2))
    wdl.main(tmp_path / "run", OPENINGS, doubled, out, games=20, nodes=500, workers=1)
    printed = capsys.readouterr().out
    assert f"half_win={SHIPPED_MODEL.half_win:.1f}," in printed
    factor = float(re.search(r"multiplied by (\S+)", printed)[1])
    board = chess.Board(KIWIPETE)
    before, after = (probe_for(board, Network.load(path)).output() for path in (doubled, out))
    assert factor < 1
    assert after == pytest.approx(factor * before, abs=2)


def test_games_without_a_close_position_are_refused():
    with pytest.raises(LabError, match="from close positions"):
        wdl.fit_model([])


def test_a_single_layer_network_is_refused_before_any_game(tmp_path):
    (tmp_path / "old.nn").write_bytes(uniform_network(1, 1))
    with pytest.raises(LabError, match="only a layered network"):
        wdl.main(tmp_path / "run", OPENINGS, tmp_path / "old.nn", tmp_path / "new.nn")
    assert not (tmp_path / "run").exists()
