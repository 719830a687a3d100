import chess
from hypothesis import given
from hypothesis import strategies as st

from engine.kernel.board.types import MATE
from engine.wdl import (
    LEAST_MATERIAL,
    MIDDLEGAME_MATERIAL,
    MOST_MATERIAL,
    SHIPPED_MODEL,
    material_of,
    wdl_per_mille,
)

scores = st.integers(-600, 600) | st.integers(-MATE, MATE - 1)
materials = st.integers(LEAST_MATERIAL, MOST_MATERIAL)


@given(scores, materials)
def test_chances_add_up_mirror_each_other_and_grow_with_the_score(score, material):
    wins, draws, losses = wdl_per_mille(score, material)
    assert wins + draws + losses == 1000
    assert min(wins, draws, losses) >= 0
    assert wdl_per_mille(-score, material) == (losses, draws, wins)
    assert wdl_per_mille(score + 1, material)[0] >= wins


def test_half_of_the_games_are_won_at_the_models_own_score():
    assert wdl_per_mille(round(SHIPPED_MODEL.half_win), MIDDLEGAME_MATERIAL)[0] == 500


def test_material_stays_in_the_range_that_was_fitted():
    assert material_of(chess.Board()) == MOST_MATERIAL
    assert material_of(chess.Board("r3k3/pp6/8/8/8/8/P7/1NQ1K3 w")) == 20
    assert material_of(chess.Board("4k3/8/8/8/8/8/P7/4K3 w")) == LEAST_MATERIAL
