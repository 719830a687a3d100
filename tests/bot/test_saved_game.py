"""The file in which `zeitnot play` keeps its unfinished game."""

import pytest

from bot.model.strength import Strength
from bot.play.new_game import NewGame
from bot.play.saved_game import SavedGame
from bot.sandbox import Terms
from engine import InputError


@pytest.fixture
def path(tmp_path):
    SavedGame(
        id="abcd1234",
        request=NewGame(
            id=1, ask="start", color="white", limit_s=180, increment_s=0, variant="standard"
        ),
        strength=Strength(),
        terms=Terms(),
        person_is_white=True,
        moves=["e2e4", "e7e5"],
        clocks_s=[180, 170],
        left_s=160,
    ).write(tmp_path / "game.json")
    return tmp_path / "game.json"


def test_it_is_read_as_it_was_written(path):
    assert SavedGame.read(path).moves == ["e2e4", "e7e5"]


@pytest.mark.parametrize(("old", "new"), [("e7e5", "a8a1"), (",170.0", ""), ("}", "")])
def test_a_damaged_one_is_refused_whole_and_kept(path, old, new):
    path.write_text(damaged := path.read_text().replace(old, new))
    with pytest.raises(InputError, match=r"kept as .*game\.unreadable"):
        SavedGame.read(path)
    assert (path.exists(), path.with_suffix(".unreadable").read_text()) == (False, damaged)
