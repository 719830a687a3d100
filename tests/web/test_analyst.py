"""The real helper process, beside a daemon of which only the settings and the load are given."""

import asyncio
import os
from contextlib import closing
from types import SimpleNamespace

import chess
import psutil
import pytest

from bot.config import Config
from bot.config.play import EngineSettings
from bot.web.explain.analyst import Analyst
from engine import InputError

START = chess.STARTING_FEN


class Link:
    def __init__(self):
        self.daemon = SimpleNamespace(config=Config())
        self.is_spare = True

    async def has_spare_core(self):
        return self.is_spare


def with_analyst(test):
    async def run():
        link = Link()
        with closing(Analyst(link)) as analyst:
            await test(analyst, link)

    return lambda: asyncio.run(run())


def helper():
    children = psutil.Process().children()
    alive = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    (found,) = [child for child in alive if "bot.web.explain.helper" in child.cmdline()]
    return found


async def until_state(lines, state):
    async for report in lines:
        if report["state"] == state:
            return
    pytest.fail(f"the search was never {state}")


@with_analyst
async def test_the_search_gives_way_to_games_and_to_a_later_visitor(analyst, link):
    lines = analyst.lines(START, "e2e4")
    await until_state(lines, "searching")
    assert os.getpriority(os.PRIO_PROCESS, helper().pid) == 19
    link.is_spare = False
    await until_state(lines, "waiting")
    assert await analyst.ask("report_search") == {"state": "failed"}
    assert await analyst.score(START, "") == {}

    link.is_spare = True
    await until_state(lines, "searching")
    later = analyst.lines(START, "d2d4")
    await until_state(later, "searching")
    await until_state(lines, "displaced")
    await later.aclose()
    assert await analyst.ask("report_search") == {"state": "failed"}


@with_analyst
async def test_a_helper_that_dies_or_is_outdated_is_replaced(analyst, link):
    with pytest.raises(InputError, match="Black's move 1"):
        await analyst.ask("rows", START, "e2e4 e2e4")
    doomed = helper()
    doomed.suspend()
    question = asyncio.ensure_future(analyst.ask("rows", START, ""))
    await asyncio.sleep(0)
    doomed.kill()
    with pytest.raises(InputError, match="the analysis has failed"):
        await question
    assert await analyst.score(START, "f2f3 e7e5 g2g4") == {"score": {"mate": -1}}

    link.daemon.config = Config(engine=EngineSettings(evaluation="classical"))
    assert (await analyst.ask("rows", START, ""))["explanation"]["plays_by"] == "classical"
