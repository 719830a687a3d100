"""Keeps the worker process, and lets it search only on a core that no game needs."""

import asyncio
import os
import pickle
import subprocess
import sys
from collections.abc import AsyncGenerator, Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.config.engine import EngineSettings
from bot.config.loader import TOKEN_VARIABLE
from engine import InputError

POLL_S = 0.1
TIMEOUT_S = 60.0
IDLE_S = 600.0

Json = dict[str, Any]


class WorkerProcess:
    """Calls run in the order in which they were made."""

    def __init__(self, settings: EngineSettings) -> None:
        self.settings = settings
        self._thread = ThreadPoolExecutor(1, "explain")
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        environment.pop(TOKEN_VARIABLE, None)
        # Its own session keeps it from getting the Ctrl-C that only drains the daemon.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bot.analysis.worker"],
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


@dataclass(eq=False)
class AnalysisClient:
    """All pages share one worker. It runs one search, for whichever page asked last."""

    settings: Callable[[], EngineSettings]
    has_spare_core: Callable[[], Awaitable[bool]]

    def __post_init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._idling: asyncio.TimerHandle | None = None
        self._searching_for: object = None

    async def ask(self, method: str, *arguments: object) -> Json:
        """Call a method of `Worker` and return its result, or raise `InputError`."""
        call = asyncio.wrap_future(self._ready_worker().call(method, *arguments))
        try:
            async with asyncio.timeout(TIMEOUT_S):
                reply = await call
        except TimeoutError:
            self.close()
            raise InputError("the analysis took too long; try again") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    async def score(self, fen: str, moves: str) -> Json:
        """Return a quick search's score, or an empty object while games need every core."""
        return await self.ask("score", fen, moves) if await self.has_spare_core() else {}

    async def lines(self, fen: str, moves: str) -> AsyncGenerator[Json, None]:
        """Yield each new report until the state is neither "searching" nor "waiting"."""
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
        """End the worker. The next call starts another."""
        if self._worker:
            self._worker.close()
        self._worker = None

    async def _advance(self, ticket: object, is_running: bool, fen: str, moves: str) -> Json:
        has_core = await self.has_spare_core()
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
        if self._worker:
            self._worker.call("stop_search")

    def _ready_worker(self) -> WorkerProcess:
        settings = self.settings()
        if not self._worker or not self._worker.is_alive or self._worker.settings != settings:
            self.close()
            self._worker = WorkerProcess(settings)
        if self._idling:
            self._idling.cancel()
        self._idling = asyncio.get_running_loop().call_later(IDLE_S, self.close)
        return self._worker
