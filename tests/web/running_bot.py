"""`zeitnot run` and its sandbox, steered from a test that is busy with a browser."""

import asyncio
import inspect
import threading
import time
from contextlib import closing, contextmanager

from bot.model.records import GameRecord, MoveRecord
from bot.store.data_dir import account_folder
from bot.store.store import Store
from lab.benchmarking.rig import Rig
from lab.simulation import ME

FOOLS_MATE = ("f2f3", "e7e5", "g2g4", "d8h4")


class RunningBot:
    def __init__(self, folder, loop):
        self._loop = loop
        self.rig = Rig(folder)
        self.site = self.rig.site

    def do(self, work, *arguments, **keywords):
        """On the sandbox's loop."""

        async def run():
            result = work(*arguments, **keywords)
            return await result if inspect.isawaitable(result) else result

        return asyncio.run_coroutine_threadsafe(run(), self._loop).result(90)

    def until(self, condition):
        self.do(self.rig.until, condition)

    def start(self, **settings):
        self.do(self.rig.start, abort_time=600, **settings)
        self.until(lambda: self.rig.logged("serving"))
        self.port = self.rig.logged("serving")[0]["port"]
        self.url = f"http://127.0.0.1:{self.port}"

    def game_against(self, user, terms):
        """`user` has White."""
        offer = self.do(self.site.challenge, user, ME, terms)
        self.until(lambda: offer.id in self.site.rooms)
        return self.site.rooms[offer.id].game

    def record(self, games):
        """Before the start."""
        folder = account_folder(self.rig.folder / "zeitnot", self.rig.sandbox.url, ME.id)
        folder.mkdir(parents=True)
        with closing(Store(folder)) as store:
            for game in games:
                store.games.record(game, [MoveRecord(uci) for uci in FOOLS_MATE])


def past_game(game_id, hours_ago, **fields):
    ended_at = time.time() - 3600 * hours_ago
    usual = {"account": ME.name, "color": "black", "opponent": "Alice", "variant": "standard"}
    usual |= {"speed": "blitz", "rated": True, "initial_s": 180, "increment_s": 2, "plies": 4}
    usual |= {"result": "win", "status": "mate", "started_at": ended_at - 60, "ended_at": ended_at}
    return GameRecord(id=game_id, **usual | fields)


@contextmanager
def running_bot_in(folder):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    running_bot = RunningBot(folder, loop)
    try:
        running_bot.do(running_bot.rig.__aenter__)
        yield running_bot
    finally:
        running_bot.do(running_bot.rig.__aexit__)
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
