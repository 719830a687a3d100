"""A finished game reaches the database and its PGN file once and whole, whatever happens."""

import asyncio
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from bot.sandbox import Break, Fault, Terms
from lab.simulation import ME
from lab.simulation.disk import RECORDING_STEPS
from lab.soak.records import Ending, faults_in_records
from tests.bot.stage import ANN

RATED = Terms(180, 2, rated=True)


class Records:
    def __init__(self, stage, folder):
        self.stage = stage
        self.games = []
        self.pgn_file = folder / "Zeitnot games.pgn"
        self.settings = {"pgn_directory": str(folder), "pgn_file_grouping": "all"}

    async def start(self):
        await self.stage.start(**self.settings)

    async def begin_a_game(self):
        self.games.append(game := self.stage.game(RATED, moves="e2e4 e7e5"))
        await self.stage.our_move(game)
        await asyncio.sleep(0.1)
        return game

    async def play(self):
        (await self.begin_a_game()).resign(ANN)
        await asyncio.sleep(1)

    async def faults(self, after_s=30):
        await asyncio.sleep(after_s)
        await self.stage.daemon.dispatcher.store.db.in_thread(lambda: None)
        played = {game.id: Ending.of(game) for game in self.games}
        return faults_in_records(played, self.stage.daemon.folder, self.pgn_file)


@pytest.fixture
def records(stage, tmp_path):
    return Records(stage, tmp_path / "pgn")


def was_logged(stage, text):
    return any(text in entry["event"] for entry in stage.logs)


@pytest.mark.parametrize("step", RECORDING_STEPS)
async def test_a_crash_at_any_step_of_the_end(stage, records, step):
    await records.start()
    await records.play()
    game = await records.begin_a_game()
    stage.event_feed.interrupt(Break.SILENCE)
    asyncio.get_running_loop().call_soon(game.resign, ANN)
    assert await stage.crash_at(step)
    await records.start()
    await records.play()
    assert await records.faults() == []


async def test_a_late_game_finish_after_a_restart_leaves_the_record_as_it_is(stage, records):
    await records.start()
    await records.play()
    await stage.kill()
    await records.start()
    stage.event_feed.send({"type": "gameFinish", "game": {"gameId": records.games[0].id}})
    assert (await records.faults(), len(stage.calls("game_stream"))) == ([], 1)


@pytest.mark.parametrize("restarts", [False, True])
async def test_an_export_that_fails_for_minutes(stage, records, restarts):
    await records.start()
    stage.faults.plan("export", Fault.EMPTY_503, times=7)
    game = await records.begin_a_game()
    stage.event_feed.interrupt(Break.SILENCE)
    game.resign(ANN)
    await asyncio.sleep(20)
    if restarts:
        stage.drain()
        await stage.stopped()
        await records.start()
    assert (await records.faults(after_s=300), len(stage.calls("export"))) == ([], 8)


@pytest.mark.parametrize("room", [0, 200])
@pytest.mark.parametrize("crashes", [False, True])
async def test_a_disk_that_fills(stage, records, room, crashes):
    await records.start()
    await records.play()
    before = records.pgn_file.read_bytes()
    stage.disk.limit_files_to(len(before) + room)
    for _ in range(2):
        await records.play()
    assert records.pgn_file.read_bytes() == before
    assert was_logged(stage, "the PGN cannot be written")
    assert was_logged(stage, "the state file cannot be written")
    if crashes:
        await stage.crash()
    stage.disk.limit_files_to(None)
    if crashes:
        await records.start()
    assert await records.faults() == []


async def test_a_run_that_could_store_nothing_and_was_drained(stage, records):
    await records.start()
    stage.drain()
    await stage.stopped()
    with stage.disk.limited_to(0):
        await records.start()
        await records.play()
        stage.drain()
        await stage.stopped()
    assert was_logged(stage, "the state file cannot be written")
    await records.start()
    assert await records.faults() == []


async def test_a_full_disk_leaves_no_empty_file(stage, tmp_path):
    await stage.start(pgn_directory=str(tmp_path / "pgn"))
    stage.disk.limit_files_to(0)
    game = stage.game(moves="e2e4 e7e5")
    await stage.our_move(game)
    game.resign(ANN)
    await stage.until(lambda: was_logged(stage, "the PGN cannot be written"))
    assert list((tmp_path / "pgn").iterdir()) == []


@pytest.mark.parametrize("crashes", [False, True])
async def test_a_state_file_that_another_program_has_locked(stage, records, crashes, monkeypatch):
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k | {"timeout": 0}))
    await records.start()
    game = await records.begin_a_game()
    with closing(connect(stage.daemon.folder / "state.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        game.resign(ANN)
        await stage.until(records.pgn_file.exists)
        await asyncio.sleep(1)
        assert "locked" in str(stage.logs)
        if crashes:
            await stage.kill()
    if crashes:
        await records.start()
    assert await records.faults() == []


@pytest.mark.parametrize("table", ["games", "moves", "ongoing_games", "facts", "cool_downs"])
async def test_a_damaged_page_loses_only_its_own_rows(stage, records, table):
    await records.start()
    await records.play()
    await stage.kill()
    with closing(sqlite3.connect(path := stage.daemon.folder / "state.sqlite")) as db:
        ((page,),) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
    with path.open("r+b") as file:
        file.seek(4096 * (page - 1))
        file.write(b"\xff" * 4096)
    await records.start()
    await records.play()
    faults = await records.faults()
    assert len(faults) == (2 if table == "moves" else 0)
    assert all(records.games[0].id in fault and "database" in fault for fault in faults)
    assert path.with_suffix(".damaged").exists()


async def test_a_disk_that_takes_no_folder_at_the_very_first_start(stage, records, tmp_path):
    (tmp_path / "data").touch()
    stage.host = replace(stage.host, data_folder=tmp_path / "data")
    await records.start()
    await records.play()
    (tmp_path / "data").unlink()
    assert await records.faults() == []


async def test_a_pgn_folder_that_comes_only_after_a_restart(stage, records):
    records.pgn_file.parent.touch()
    await records.start()
    await records.play()
    await stage.kill()
    records.pgn_file.parent.unlink()
    await records.start()
    assert await records.faults() == []
    assert "%eval" in records.pgn_file.read_text()


@pytest.mark.parametrize("has_crashed", [True, False])
async def test_a_game_that_was_never_seen_is_recorded(stage, records, has_crashed):
    await records.start()
    if has_crashed:
        await stage.kill()
    else:
        stage.drain()
        await stage.stopped()
    unseen = stage.site.start_game(ME, ANN, replace(RATED, arena="Arena123"))
    await asyncio.sleep(3600)
    records.games += [unseen]
    await records.start()
    assert (unseen.status, await records.faults()) == ("noStart", [])


async def test_a_released_state_file_blames_no_position_and_keeps_its_games(stage, request):
    (folder := stage.host.data_folder / "127.0.0.1" / ME.id).mkdir(parents=True)
    shutil.copy(request.path.parents[1] / "data" / "state-2.sqlite", folder / "state.sqlite")
    await stage.start()
    await stage.our_move(stage.game())
    await asyncio.sleep(0.1)
    assert (stage.sources(), stage.snapshot().challenge_points.left) == (["search"], 198)
    assert len(stage.calls("cancel")) == 1
