"""A process that hangs is ended and one that was paused is not, and the right search is blamed."""

import asyncio
import os
import signal

import chess
import psutil
import pytest

from bot.control import protocol
from bot.engines.crash_frames import Suspect, suspects_in
from bot.sandbox import Terms
from lab.simulation import ME
from tests.bot.process.helpers import (
    MINUTE,
    QUICK,
    crash_log,
    reply_and_await_the_answer,
    sabotaged,
)
from tests.bot.stage import ANN

START = chess.Board().epd()
LATER = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -"


@pytest.mark.slow
@pytest.mark.parametrize("fault", ["pause-before-search", "pause-in-search"])
async def test_a_pause_longer_than_every_limit_costs_neither_the_process_nor_the_search(
    stage, fault
):
    game = stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(sabotaged(fault, 1.5), **QUICK)
    process = psutil.Process(stage.process.pid)
    await stage.until(lambda: process.status() == psutil.STATUS_STOPPED)
    await asyncio.sleep(2.7)
    process.resume()
    await stage.until(lambda: stage.logged("move") or stage.process.poll() is not None)
    # The timer that needs no GIL would end the process a second after the pause.
    await asyncio.sleep(1.2)
    assert (stage.process.poll(), crash_log(stage)) == (None, "")
    await reply_and_await_the_answer(stage, game)
    assert [entry for entry in stage.logged("") if entry["level"] in ("error", "critical")] == []
    # Only a search has a depth, and the one that was paused had not got beyond the first.
    assert stage.logged("move")[0]["depth"] > 2


async def test_the_watchdog_ends_a_stuck_loop(stage):
    stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(sabotaged("stuck-loop", 1.5))
    assert await stage.exit_status() == 1
    assert "stuck_turn" in crash_log(stage)
    assert stage.logged("the loop is stuck")


async def test_a_thread_that_hangs_with_the_gil_ends_the_process_too(stage):
    stage.site.start_game(ME, ANN, MINUTE)
    stage.launch(sabotaged("held-gil", 1.5))
    assert await stage.exit_status() == -signal.SIGALRM
    assert "stuck_turn" in crash_log(stage)


async def test_a_search_that_hangs_across_a_reload_is_caught_and_blamed(stage):
    await stage.start(sabotaged("hang", 2), **QUICK)
    game = stage.site.start_game(ME, ANN, MINUTE)
    await stage.until(lambda: stage.logged("sabotage"))
    stage.configure(**QUICK | {"engine": {"evaluation": "classical"}})
    folder = next(stage.folder.rglob("crash.log")).parent
    await asyncio.to_thread(protocol.ask, folder, {"command": "reload"}, 10)
    await stage.until(lambda: stage.process.poll() is not None, within_s=15)
    assert stage.process.returncode == 1
    assert stage.logged("a search is stuck")[0]["game"] == game.id
    assert suspects_in(crash_log(stage)) == [Suspect(game.id, START)]


async def test_a_fault_in_a_helper_thread_is_blamed_on_the_only_search(stage):
    if (os.cpu_count() or 1) < 2:
        pytest.skip("a helper thread needs a second core")
    game = stage.site.start_game(ME, ANN, Terms(600))
    engine = {"shipped_book": False, "uci_options": {"Threads": 2}}
    stage.launch(sabotaged("helper-segfault", 600), engine=engine)
    assert await stage.exit_status() == -signal.SIGSEGV
    assert suspects_in(dump := crash_log(stage)) == [Suspect(game.id, START)]
    assert suspects_in(f"{dump}\n{stack(f'searching game other at {LATER}')}") == []


def stack(function, title="Thread"):
    return f'{title} 0x1 (most recent call first):\n  File "x.py", line 1 in {function}\n\n'


SEARCH = stack(f"searching game one at {START}")
OTHER_THREAD = stack("select", "Current thread")


@pytest.mark.parametrize(
    "dump",
    [
        f"Timeout (0:00:20)!\n{SEARCH}{stack('select')}",
        f"Fatal Python error: Segmentation fault\n\n{SEARCH}{OTHER_THREAD}",
        f"{SEARCH}{OTHER_THREAD}",
        SEARCH.replace("Thread", "Current thread"),
    ],
    ids=["a pause in version 0.1", "a fault elsewhere", "a stuck loop", "the alarm's thread"],
)
def test_a_search_that_only_ran_at_the_time_is_not_blamed(dump):
    assert suspects_in(dump) == []


def test_of_a_stuck_game_the_search_that_began_first_is_blamed():
    later = stack(f"searching game one at {LATER} since 100.250")
    stuck = stack(f"searching game one at {START} since 99.500")
    assert suspects_in(f"Stuck in game one\n{later}{stuck}") == [Suspect("one", START)]
    assert suspects_in(f"Stuck in game one\n{SEARCH}") == [Suspect("one", START)]
