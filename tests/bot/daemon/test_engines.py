"""The engines across a reload, and which of their results is played."""

import asyncio
import shutil
import subprocess
import sys
from dataclasses import replace

import chess
import pytest

from engine import Line
from engine.network import HEADER, SHIPPED_NETWORK, network_file
from lab.rig import private_environment

GOOD, DOUBTFUL = chess.Move.from_uci("g1f3"), chess.Move.from_uci("a2a3")


def count_engines(stage):
    made, make_searcher = [], stage.host.make_searcher

    def noting(*arguments):
        made.append(arguments)
        return make_searcher(*arguments)

    stage.host = replace(stage.host, make_searcher=noting)
    return made


async def reload_and_move(stage, game, **settings):
    loaded = stage.load(**settings)
    stage.daemon.reload(loaded.config, loaded.equipment)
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

    content = network.read_bytes()
    parameters = bytes([content[HEADER.size] ^ 1]) + content[HEADER.size + 1 :]
    network.write_bytes(network_file(HEADER.unpack_from(content)[2], parameters))
    await reload_and_move(stage, game, engine=settings)
    assert len(made) == 2

    weights.write_text('base = "zero"')
    await reload_and_move(stage, game, engine=settings)
    assert len(made) == 3

    await reload_and_move(stage, game, engine=settings | {"uci_options": {"Hash": 2}})
    assert len(made) == 4


async def test_a_reload_keeps_the_engine_unless_there_are_other_endgame_tables(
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

    stage.use_searcher(search)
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

    stage.use_searcher(search)
    game = await stage.game_in_progress(engine={"ponder": True})
    assert len(pondered) == 1
    stage.reply(game, "b8c6")
    await stage.our_move(game)
    assert game.board.peek() == GOOD


FIRST_GAME = """
import asyncio, sys, threading
import chess
from bot.clock import Clock
from bot.config import Equipment
from bot.policy.capacity import Capacity
from bot.policy.timing import fixed_time
from bot.thinking import Brief, Thinker, Workshop, real_searcher

def note_file(event, details):
    if event == "open" and threading.current_thread() is threading.main_thread():
        print(details[0])

async def main():
    workshop = Workshop(real_searcher, frozenset(), Clock())
    workshop.fit(Capacity(1, 1, 1), Equipment())
    sys.addaudithook(note_file)
    board, thinker = chess.Board(), Thinker("game", workshop, Clock())
    await workshop.bookshelf.shipped_move(board)
    print((await thinker.choose(board, fixed_time(20), Brief())).source)

asyncio.run(main())
"""


def test_the_first_game_opens_no_file_on_the_loop(tmp_path):
    """It needs a process of its own, in which nothing is cached yet."""
    command, environment = [sys.executable, "-c", FIRST_GAME], private_environment(tmp_path)
    assert subprocess.check_output(command, env=environment, text=True) == "search\n"
