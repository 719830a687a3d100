import sqlite3
from contextlib import closing

from bot.records import GameRecord
from bot.store.archive import Archive, Selection
from bot.store.games import OngoingGame
from bot.store.store import MAX_CRASHED_POSITIONS, Store

GAME = OngoingGame("x'; --", correspondence=True, deadline=float("inf"))


def remember_and_reopen(path):
    with closing(Store(path.parent)) as store:
        store.games.remember(GAME)
        store.games.remember(OngoingGame("finished", correspondence=False))
        store.games.forget("finished")
    with closing(Store(path.parent)) as store:
        return store.games.ongoing()


def test_games_are_remembered_until_forgotten(tmp_path):
    assert remember_and_reopen(tmp_path / "state.sqlite") == [GAME]


def test_a_damaged_file_is_set_aside_and_not_lost(tmp_path, logs):
    for text in ("not a database" * 100, "nor is this" * 100):
        (path := tmp_path / "state.sqlite").write_text(text)
        assert remember_and_reopen(path) == [GAME]
    assert (tmp_path / "state.damaged").read_text() == "not a database" * 100
    assert (tmp_path / "state.damaged-2").read_text() == "nor is this" * 100


def test_a_file_from_a_newer_version_is_left_alone(tmp_path, logs):
    with closing(sqlite3.connect(path := tmp_path / "state.sqlite")) as db:
        db.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert (remember_and_reopen(path), path.read_bytes()) == ([], before)
    assert "newer" in logs[0]["error"]


def test_only_the_latest_crashed_positions_are_kept(tmp_path):
    with closing(Store(tmp_path)) as store:
        for number in range(MAX_CRASHED_POSITIONS + 5):
            store.add_crashed_position(str(number))
        assert store.crashed_positions() == {str(n + 5) for n in range(MAX_CRASHED_POSITIONS)}


def test_a_file_that_cannot_be_opened_at_the_start_gets_its_records_later(tmp_path, logs):
    players = {"account": "Zeitnot", "color": "white", "opponent": "Ann"}
    terms = {"variant": "standard", "speed": "blitz", "rated": False}
    game = GameRecord(
        id="game0001", started_at=0, ended_at=1, result="win", status="mate", **players, **terms
    )
    with closing(Store(folder := tmp_path / "not yet")) as store:
        store.games.record(game, [])
        assert store.games.ongoing() == []
        folder.mkdir()
    with closing(Archive(folder)) as archive:
        assert list(archive.games(Selection())) == [game]
    assert len(logs) == 1
