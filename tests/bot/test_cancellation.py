"""A cancellation gets through even if it comes just as the awaited thing is ready."""

import asyncio
import time
from contextlib import closing

import chess
import pytest

from bot.analysis.process import SharedWorker
from bot.common.clock import Clock
from bot.config import Config
from bot.config.engine import EngineSettings
from bot.daemon import Daemon, Host
from bot.engines.books import Books
from bot.web.daemon_link import DaemonLink
from lab.benchmarking.rig import Rig
from lab.simulation.world import TWO_CORES


@pytest.fixture
def stage(tmp_path):
    """Only for its real clock."""
    return Rig(tmp_path)


async def cancel_at_every_step(start):
    """Cancels the work after no turn of the loop, after one, and so on until it finishes first."""
    await start()
    for steps in range(1000):
        task = asyncio.create_task(start())
        for _ in range(steps):
            await asyncio.sleep(0)
            time.sleep(0.002)  # Another thread can answer meanwhile.
        if not task.cancel():
            assert steps > 1
            return
        await asyncio.wait([task])
        assert task.cancelled(), f"the cancellation after {steps} steps was lost"
    pytest.fail("the work never finished")


def idle_link(tmp_path):
    return DaemonLink(Daemon(Config(), Host(Clock(), TWO_CORES, tmp_path)), TWO_CORES)


async def test_a_look_in_a_book(stage):
    with closing(Books()) as books:
        await cancel_at_every_step(lambda: books.shipped_move(chess.Board()))


async def test_a_question_to_the_daemon(stage):
    await cancel_at_every_step(idle_link(stage.folder).snapshot)


async def test_a_question_to_the_analysis_process(stage):
    with closing(SharedWorker(EngineSettings)) as worker:
        await cancel_at_every_step(lambda: worker.ask("report_search"))
