"""Keeps the helper process, and lets it search only on a core that no game needs."""

import asyncio
import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from bot.config.loader import TOKEN_VARIABLE
from bot.config.play import EngineSettings
from bot.web.link import DaemonLink
from bot.web.visit import Json, News
from engine import InputError

POLL_S = 0.1
PATIENCE_S = 60.0
IDLE_S = 600.0


class HelperProcess:
    """Calls run in the order in which they were made."""

    def __init__(self, settings: EngineSettings) -> None:
        self.settings = settings
        self._thread = ThreadPoolExecutor(1, "explain")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        environment.pop(TOKEN_VARIABLE, None)
        # In a session of its own, it is spared the Ctrl-C that only drains the daemon.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bot.web.explain.helper"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._thread.submit(self._send, settings)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, method: str, *arguments: object) -> Future[Json | InputError]:
        return self._thread.submit(self._exchange, (method, arguments))

    def close(self) -> None:
        self._process.kill()
        self._thread.submit(self._process.__exit__, None, None, None)
        self._thread.shutdown(wait=False)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()

    def _exchange(self, message: object) -> Json | InputError:
        assert self._process.stdout
        try:
            self._send(message)
            reply: Json | InputError = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._process.kill()
            self._process.wait()
            return InputError("the analysis has failed; try again")
        return reply


class Analyst:
    """All visitors share one helper, and the one search goes to whoever asked last."""

    def __init__(self, link: DaemonLink) -> None:
        self._link = link
        self._helper: HelperProcess | None = None
        self._idling: asyncio.TimerHandle | None = None
        self._searching_for: object = None

    async def ask(self, method: str, *arguments: object) -> Json:
        """Calls a method of `Helper`. Raises `InputError`."""
        call = asyncio.wrap_future(self._ready_helper().call(method, *arguments))
        try:
            async with asyncio.timeout(PATIENCE_S):
                reply = await call
        except TimeoutError:
            self.close()
            raise InputError("the analysis took too long; try again") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    async def score(self, fen: str, moves: str) -> Json:
        """Empty while the games need every core."""
        return await self.ask("score", fen, moves) if await self._link.has_spare_core() else {}

    async def lines(self, fen: str, moves: str) -> News:
        """Each change, until the state is neither "searching" nor "waiting"."""
        self._searching_for = ticket = object()
        last: Json = {"state": "new"}
        try:
            while last["state"] in ("new", "searching", "waiting"):
                report = await self._advance(ticket, last["state"] == "searching", fen, moves)
                if report != last:
                    yield report
                last = report
                await asyncio.sleep(POLL_S)
        finally:
            if self._searching_for is ticket:
                self._stop_search()

    def close(self) -> None:
        """The next question starts another helper."""
        if self._helper:
            self._helper.close()
        self._helper = None

    async def _advance(self, ticket: object, is_running: bool, fen: str, moves: str) -> Json:
        has_core = await self._link.has_spare_core()
        if self._searching_for is not ticket:
            return {"state": "displaced"}
        if not has_core:
            self._stop_search()
            return {"state": "waiting"}
        with suppress(InputError):
            if is_running:
                return await self.ask("report_search")
            return await self.ask("start_search", fen, moves)
        return {"state": "failed"}

    def _stop_search(self) -> None:
        if self._helper:
            self._helper.call("stop_search")

    def _ready_helper(self) -> HelperProcess:
        settings = self._link.daemon.config.engine
        if not self._helper or not self._helper.is_alive or self._helper.settings != settings:
            self.close()
            self._helper = HelperProcess(settings)
        if self._idling:
            self._idling.cancel()
        self._idling = asyncio.get_running_loop().call_later(IDLE_S, self.close)
        return self._helper
