"""The engines across a reload, and which of their results is played."""

import asyncio
import shutil
import subprocess
import sys
from dataclasses import replace

import chess
import pytest

from engine import Line
from engine.eval.network import SHIPPED_NETWORK
from lab.benchmarking.rig import private_environment
from tests.engine.networks import uniform_network

GOOD, DOUBTFUL = chess.Move.from_uci("g1f3"), chess.Move.from_uci("a2a3")


def count_engines(stage):
    made, make_engine = [], stage.host.make_engine

    def noting(*arguments):
        made.append(arguments)
        return make_engine(*arguments)

    stage.host = replace(stage.host, make_engine=noting)
    return made


async def reload_and_move(stage, game, **settings):
    loaded = stage.load(**settings)
    stage.daemon.reload(loaded.config, loaded.assets)
    stage.reply(game)
    await stage.our_move(game)


async def test_a_reload_keeps_the_engine_unless_the_content_of_its_files_has_changed(
    stage, tmp_path
):
    network, weights = tmp_path / "own.nn", tmp_path / "own.toml"
    shutil.copyfile(SHIPPED_NETWORK, network)
    weights.write_text('base = "shipped"')
    settings = {"evaluation": "network", "network": str(network), "weights": str(weights)}
    made = count_engines(stage)
    game = await stage.game_in_progress(engine=settings)

    weights.write_text("# The same weights.")
    await reload_and_move(stage, game, engine=settings, move_overhead=500)
    assert len(made) == 1

    network.write_bytes(uniform_network(1, 1))
    await reload_and_move(stage, game, engine=settings)
    assert len(made) == 2

    weights.write_text('base = "zero"')
    await reload_and_move(stage, game, engine=settings)
    assert len(made) == 3

    await reload_and_move(stage, game, engine=settings | {"uci_options": {"Hash": 2}})
    assert len(made) == 4


async def test_a_reload_keeps_the_engine_unless_there_are_other_tablebases(
    stage, tmp_path, outside_data
):
    (folder := tmp_path / "syzygy").mkdir()
    shutil.copy(outside_data("syzygy") / "KRvK.rtbw", folder)
    settings = {"uci_options": {"SyzygyPath": str(folder)}}
    made = count_engines(stage)
    game = await stage.game_in_progress(engine=settings)
    await reload_and_move(stage, game, engine=settings)
    assert len(made) == 1
    shutil.copy(outside_data("syzygy") / "KRvK.rtbz", folder)
    await reload_and_move(stage, game, engine=settings)
    assert len(made) == 2


def line(result, move, depth, bound=None):
    return replace(result, lines=(Line((move,), 0, depth, bound),))


@pytest.mark.parametrize(
    "reports",
    [[(10, None), (11, "upper")], [(10, None), (11, "lower")], [(10, None)]],
    ids=["a fail low", "a fail high", "a deeper iteration"],
)
async def test_the_final_result_outranks_what_the_search_reported_on_its_way(stage, reports):
    """A stopped search gives its move's last exact line, which may be from a shallower depth."""

    async def search(job, usual):
        result = await usual(job)
        for depth, bound in reports:
            job.on_iteration(line(result, DOUBTFUL, depth, bound))
        return line(result, GOOD, 9)

    stage.use_search(search)
    game = await stage.game_in_progress()
    assert game.board.peek() == GOOD


async def test_the_final_result_outranks_a_bound_that_pondering_left(stage):
    pondered = []

    async def search(job, usual):
        if job.board.ply() == 2:
            pv = (chess.Move.from_uci("b1c3"), chess.Move.from_uci("b8c6"))
            return replace(await usual(job), lines=(Line(pv, 0, 5, None),))
        result = await usual(replace(job, limits=replace(job.limits, move_time_ms=1, clock=None)))
        if pondered:
            return line(result, GOOD, 9)
        pondered.append(job)
        job.on_iteration(line(result, DOUBTFUL, 10, "lower"))
        return await asyncio.Event().wait()

    stage.use_search(search)
    game = await stage.game_in_progress(engine={"ponder": True})
    assert len(pondered) == 1
    stage.reply(game, "b8c6")
    await stage.our_move(game)
    assert game.board.peek() == GOOD


FIRST_GAME = """
import asyncio, sys, threading
from bot.client.lag import LagMeter
from bot.common.clock import Clock
from bot.config import Assets, Config, LiveConfig
from bot.engines.books import Books
from bot.engines.builtin import BuiltinEngine
from bot.engines.pool import EnginePool
from bot.game.builtin_search import BuiltinSearch
from bot.game.external_search import ExternalSearch
from bot.game.search import GameSearch
from bot.game.search_progress import SearchOptions
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.lichess.events import GameFull
from bot.policy.capacity import Machine

def note_file(event, details):
    if event == "open" and threading.current_thread() is threading.main_thread():
        print(details[0])

async def main():
    clock, books, config = Clock(), Books(), LiveConfig(Config(), Assets())
    pool = EnginePool(BuiltinEngine, Machine(1, 2), frozenset(), clock)
    pool.configure(config.current, config.assets)
    state = {"moves": "", "wtime": 2000, "btime": 2000}
    full = GameFull.model_validate({"id": "game", "clock": {"initial": 2000}, "state": state})
    sys.addaudithook(note_file)
    game = Game(full, "", clock.now())
    await books.shipped_move(game.board)
    parts = game, GameConfig(config, game), clock
    external = ExternalSearch(*parts, LagMeter(), pool.cores, None, print)
    search = GameSearch(*parts, BuiltinSearch(*parts, LagMeter(), pool), external, None)
    print((await search.best_move(SearchOptions())).source)

asyncio.run(main())
"""


def test_the_first_game_opens_no_file_on_the_loop(tmp_path):
    """It needs a process of its own, in which nothing is cached yet."""
    command, environment = [sys.executable, "-c", FIRST_GAME], private_environment(tmp_path)
    assert subprocess.check_output(command, env=environment, text=True) == "search\n"
