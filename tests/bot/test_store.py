import asyncio
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from bot.model.records import GameRecord, MoveRecord
from bot.model.strength import Strength
from bot.store import people
from bot.store.archive import Archive, Selection
from bot.store.games import OngoingGame
from bot.store.store import MAX_CRASHED_POSITIONS, Store

GAME = OngoingGame("x'; --", correspondence=True, deadline=float("inf"))
RECORD = GameRecord(
    id="game0001",
    started_at=0,
    ended_at=1,
    account="Zeitnot",
    color="white",
    opponent="Ann",
    variant="standard",
    speed="blitz",
    rated=False,
    result="win",
    status="mate",
)
# As the release that wrote version 2 left it, when it was killed.
RELEASED_FILE = Path(__file__).with_name("data") / "state-2.sqlite"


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


def test_the_person_whose_choice_is_the_oldest_is_forgotten(tmp_path, monkeypatch):
    monkeypatch.setattr(people, "REMEMBERED_PEOPLE", 2)
    for name, rating in (("ann", 900), ("bob", 1000), ("ann", 1100), ("x'; --", 1200)):
        with closing(Store(tmp_path)) as store:
            store.people.remember(name, Strength.of_rating(rating))
    with closing(Store(tmp_path)) as store:
        chosen = [store.people.chosen_strength(name) for name in ("ann", "bob", "x'; --")]
    assert [strength and strength.rating for strength in chosen] == [1100, None, 1200]


def crashed_positions(folder, kernel, last_runs):
    with closing(Store(folder)) as store:
        return store.crashed_positions(kernel, last_runs)


def test_only_the_latest_crashed_positions_are_kept(tmp_path):
    crashed_positions(tmp_path, "a", [str(number) for number in range(MAX_CRASHED_POSITIONS + 5)])
    kept = crashed_positions(tmp_path, "a", [])
    assert kept == {str(number + 5) for number in range(MAX_CRASHED_POSITIONS)}


def test_a_position_is_blamed_only_until_the_kernel_changes(tmp_path):
    runs = [("a", ["first"]), ("a", []), ("b", ["crashed under a"]), ("b", []), ("a", [])]
    blamed = [crashed_positions(tmp_path, *run) for run in runs]
    assert blamed == [{"first"}, {"first"}, set(), set(), set()]


def test_a_file_that_cannot_be_opened_at_the_start_gets_its_records_later(tmp_path, logs):
    (folder := tmp_path / "not yet").touch()
    with closing(Store(folder)) as store:
        store.games.record(RECORD, [])
        assert store.games.ongoing() == []
        folder.unlink()
    with closing(Archive(folder)) as archive:
        assert list(archive.games(Selection())) == [RECORD]
    assert len(logs) == 1


def rows_of(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def test_a_released_file_is_upgraded_whole_but_for_its_crashed_positions(tmp_path):
    path = Path(shutil.copy(RELEASED_FILE, tmp_path / "state.sqlite"))
    before = rows_of(path)
    with closing(Archive(tmp_path)) as archive:
        assert [game.rating_change for game in archive.games(Selection())] == [6, None]
    with closing(Store(tmp_path)) as store:
        ((game_id, notes),) = store.games.notes().items()
        assert [game.id for game in store.games.ongoing()] == [game_id]
        assert (notes.chosen, notes.played) == (Strength(level=3, rating=1200), None)
        assert [game.played_rating for game in store.games.latest(2)] == [None, None]
        assert [cool_down.bot for cool_down in store.matchmaking.cool_downs()] == ["deaf"]
    after = rows_of(path)
    assert (len(before.pop("crashed_positions")), after["crashed_positions"]) == (1, [])
    for widened, columns in {"cool_downs": 1, "game_notes": 2, "games": 2}.items():
        after[widened] = [row[:-columns] for row in after[widened]]
    assert {table: after[table] for table in before} == before


def test_damage_in_the_middle_of_a_large_file_costs_only_the_games_on_that_page(tmp_path, logs):
    with closing(Store(tmp_path)) as store:
        for number in range(400):
            record = replace(RECORD, id=f"game{number:04}", opponent=f"Ann{number}")
            store.games.record(record, [MoveRecord("e2e4")])
    content = bytearray((path := tmp_path / "state.sqlite").read_bytes())
    page = content.index(b"whiteAnn200") // 4096 * 4096
    lost = content[page : page + 4096].count(b"Zeitnot")
    content[page : page + 4096] = bytes(4096)
    path.write_bytes(content)
    with closing(Store(tmp_path)) as store:
        assert asyncio.run(store.db.flush())
    rows = rows_of(path)
    assert len(rows["games"]) == len(rows["moves"]) == 400 - lost > 300
    assert path.with_suffix(".damaged").read_bytes() == content


def test_a_repair_that_a_kill_cut_short_is_finished_by_the_next_start(tmp_path):
    remember_and_reopen(path := tmp_path / "state.sqlite")
    path.rename(path.with_suffix(".repaired"))
    with closing(Store(tmp_path)) as store:
        assert store.games.ongoing() == [GAME]
