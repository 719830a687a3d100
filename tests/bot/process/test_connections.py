"""Idle callers of the web server and the control socket cannot use up the daemon's files."""

import asyncio
import resource
import socket
from contextlib import ExitStack

import aiohttp
import psutil
import pytest

from bot.control import protocol
from lab.benchmarking.rig import ZEITNOT
from lab.simulation import ME
from tests.bot.process.helpers import MINUTE, QUICK, in_shell
from tests.bot.stage import ANN

FILES = 1024
CALLERS = 1100


@pytest.fixture
def held():
    """Keeps sockets open, in a process that may have enough of them."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 4 * FILES), limits[1]))
    with ExitStack() as stack:
        yield stack
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.slow
async def test_idle_connections_stop_neither_a_game_nor_an_open_page_nor_a_new_caller(stage, held):
    await stage.start(in_shell(f'ulimit -n {FILES}; exec "$@"', ZEITNOT), **QUICK)
    await stage.get("/healthz")
    serving, folder = stage.logged("serving")[0], next(stage.folder.rglob("control")).parent

    def call(family, address):
        for _ in range(CALLERS):
            held.enter_context(socket.socket(family)).connect(address)

    async with aiohttp.ClientSession(serving["url"]) as session:
        page = await session.ws_connect("/dashboard/socket", origin=serving["url"])
        with protocol.short_address(folder) as control:
            async with asyncio.timeout(20):
                await asyncio.gather(
                    asyncio.to_thread(call, socket.AF_INET, ("127.0.0.1", serving["port"])),
                    asyncio.to_thread(call, socket.AF_UNIX, control),
                )
        assert await stage.get("/healthz") == (200, "ok\n")
        assert await asyncio.to_thread(protocol.ask, folder, {"command": "status"}, 10)
        assert 128 < psutil.Process(stage.process.pid).num_fds() < FILES / 4
        game = stage.site.start_game(ME, ANN, MINUTE)
        await stage.until(lambda: game.moves, within_s=10)
        await page.send_json({"id": 1, "ask": "pause"})
        await stage.until(lambda: stage.logged("the mode has changed"), within_s=10)
