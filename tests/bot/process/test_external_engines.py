"""External engines under `zeitnot run` as a real process, in real time."""

import os
import random
import signal

import chess
import psutil
import pytest

from bot.sandbox import SparringPartner, Terms
from lab.benchmarking.rig import ZEITNOT
from lab.simulation import ME
from tests.bot.external import Scripted, installed, is_alive
from tests.bot.process.helpers import MINUTE, reply_and_await_the_answer
from tests.bot.stage import ANN

# The engine is then not the daemon's own child, and has a sibling that reads no input.
WRAPPER = '#!/bin/sh\nsleep 600 &\n"$PYTHON" "$@"\n'


async def test_no_child_outlives_kill_9_and_none_is_given_the_token(stage):
    scripted = Scripted(stage.folder)
    settings = scripted.settings({"on-0": "hang"})
    (wrapper := stage.folder / "wrapper").write_text(WRAPPER)
    wrapper.chmod(0o755)
    secrets = {"COPY": f"Bearer {stage.token}", "ZEITNOT_WEB_SECRET": "correct horse battery"}
    stage.environment |= secrets | {"PYTHON": settings["interpreter"]}
    await stage.start(engine=settings | {"interpreter": str(wrapper)})
    stage.site.start_game(ME, ANN, MINUTE)
    daemon = psutil.Process(stage.process.pid)
    # The engine's trial at the start has four processes too.
    await stage.until(lambda: scripted.heard("go") and len(daemon.children(recursive=True)) == 4)
    children = daemon.children(recursive=True)
    seen = [str((child.environ(), child.cmdline())) for child in children] + scripted.heard()
    assert not any(stage.token in text or "horse" in text for text in seen)
    stage.process.kill()
    await stage.until(lambda: not any(is_alive(child.pid) for child in children), within_s=10)


async def test_ctrl_c_drains_the_bot_and_leaves_its_engine_playing(stage):
    scripted = Scripted(stage.folder)
    await stage.start(("setsid", *ZEITNOT), engine=scripted.settings())
    game = stage.site.start_game(ME, ANN, MINUTE)
    await stage.until(lambda: game.moves)
    os.killpg(stage.process.pid, signal.SIGINT)
    await reply_and_await_the_answer(stage, game)
    game.resign(ANN)
    assert await stage.exit_status() == 0
    assert (stage.logged("the engine failed"), scripted.living()) == ([], [])


@pytest.mark.slow
@pytest.mark.parametrize(("program", "protocol"), [("stockfish", "uci"), ("fairymax", "xboard")])
async def test_a_real_engine_wins_whole_games_with_each_colour(stage, program, protocol):
    partner = SparringPartner(ANN, think_s=0.05, slip_rate=0.5, rng=random.Random(1))
    stage.site.on_game_start.append(partner.join)
    engine = {"external": True, "name": installed(program), "protocol": protocol, "ponder": True}
    await stage.start(engine=engine, move_overhead=100_000, challenge={"concurrency": 2})
    games = [stage.site.start_game(*players, Terms(30)) for players in ((ME, ANN), (ANN, ME))]
    await stage.until(lambda: len(stage.logged("game over")) == 2, within_s=120)
    assert [(game.status, game.winner) for game in games] == [
        ("mate", color) for color in chess.COLORS
    ]
    assert stage.logged("the engine failed") == []
    assert {move.get("source") for move in stage.logged("move")} <= {None, "forced"}
