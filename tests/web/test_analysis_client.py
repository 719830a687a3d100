"""The real worker process, beside a daemon of which only the settings and the load are given."""

import asyncio
import os
from contextlib import closing
from types import SimpleNamespace

import chess
import psutil
import pytest

from bot.analysis.client import WAITING_POLL_S, AnalysisClient
from bot.analysis.process import SharedWorker
from bot.config import Config
from bot.config.engine import EngineSettings
from engine import InputError
from tests.engine.helpers import random_game

START = chess.STARTING_FEN


class Link:
    def __init__(self):
        self.daemon = SimpleNamespace(config=Config())
        self.is_spare = True

    async def has_spare_core(self):
        return self.is_spare


def with_client(test):
    async def run():
        link = Link()
        with closing(SharedWorker(lambda: link.daemon.config.engine)) as shared:
            await test(AnalysisClient(shared, link.has_spare_core), link)

    return lambda: asyncio.run(run())


def worker():
    children = psutil.Process().children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    (found,) = [child for child in alive if "bot.analysis.worker" in child.cmdline()]
    return found


async def until_state(lines, state):
    async for report in lines:
        if report["state"] == state:
            return
    pytest.fail(f"the search was never {state}")


@with_client
async def test_the_search_gives_way_to_games_and_to_a_later_page(client, link):
    lines = client.lines(START, "e2e4")
    await until_state(lines, "searching")
    assert os.getpriority(os.PRIO_PROCESS, worker().pid) == 19
    link.is_spare = False
    await until_state(lines, "waiting")
    assert await client.ask("report_search") == {"state": "failed"}

    link.is_spare = True
    await until_state(lines, "searching")
    later = client.lines(START, "d2d4")
    await until_state(later, "searching")
    await until_state(lines, "displaced")
    await later.aclose()
    assert await client.ask("report_search") == {"state": "failed"}


@with_client
async def test_a_review_uses_no_processor_while_the_games_need_every_core(client, link):
    # A short review would be over before it was paused.
    *_, board = random_game(2, max_plies=60)
    review = client.review(START, " ".join(map(str, board.move_stack)), {})
    async for report in review:
        if report["progress"]:
            break
    link.is_spare = False
    await until_state(review, "waiting")
    spent_s = worker().cpu_times().user
    await until_state(review, "waiting")
    # The worker still has to read the pause, and to reach its next search.
    assert worker().cpu_times().user - spent_s < WAITING_POLL_S / 10

    link.is_spare = True
    resumed, *_, last = [report async for report in review]
    assert resumed["progress"] < 1
    assert (last["state"], len(last["moves"])) == ("done", 60)


@with_client
async def test_a_worker_that_dies_or_is_outdated_is_replaced(client, link):
    with pytest.raises(InputError, match="Black's move 1"):
        await client.ask("rows", START, "e2e4 e2e4")
    doomed = worker()
    doomed.suspend()
    question = asyncio.ensure_future(client.ask("rows", START, ""))
    await asyncio.sleep(0)
    doomed.kill()
    with pytest.raises(InputError, match="the analysis has failed"):
        await question
    assert (await client.judge_last_move(START, "f2f3 e7e5 g2g4"))["moves"][0]["mate_in"] == -1

    link.daemon.config = Config(engine=EngineSettings(evaluation="classical"))
    assert (await client.ask("rows", START, ""))["explanation"]["plays_by"] == "classical"
