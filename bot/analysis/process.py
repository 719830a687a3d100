"""Starts the worker process when it is needed, and sends it calls from any thread."""

import asyncio
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

from bot.config.engine import EngineSettings
from bot.config.loader import TOKEN_VARIABLE
from engine import InputError

POLL_S = 0.1
JOB_POLL_S = 0.03
TIMEOUT_S = 60.0
IDLE_S = 600.0


class WorkerProcess:
    """Calls run in the order in which they were given to `thread`."""

    def __init__(self, settings: EngineSettings) -> None:
        self.settings = settings
        self.thread = ThreadPoolExecutor(1, "analysis")
        self.sleepers = ThreadPoolExecutor(thread_name_prefix="analysis-sleep")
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
        self.thread.submit(self._send, settings)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def exchange(self, method: str, arguments: tuple[object, ...]) -> object:
        """Return the call's result, which may be an `InputError`."""
        assert self._process.stdout
        try:
            self._send((method, arguments))
            return pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._process.kill()
            self._process.wait()
            return InputError("the analysis has failed; try again")

    def close(self) -> None:
        self._process.kill()
        self.thread.submit(self._process.__exit__, None, None, None)
        self.thread.shutdown(wait=False)
        self.sleepers.shutdown(wait=False)

    def _send(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()


class SharedWorker:
    """The pages and the chat share one worker, though they run on different loops."""

    def __init__(self, settings: Callable[[], EngineSettings]) -> None:
        self._settings = settings
        self._lock = threading.RLock()
        self._process: WorkerProcess | None = None
        self._idling: threading.Timer | None = None
        self._asked_at = 0.0
        self._job_ids = count()

    async def ask(self, method: str, *arguments: object) -> Any:
        """Call a method of `Worker` or `Jobs` and return its result, or raise `InputError`."""
        with self._lock:
            process, loop = self._ready_process(), asyncio.get_running_loop()
            call = loop.run_in_executor(process.thread, process.exchange, method, arguments)
        try:
            async with asyncio.timeout(TIMEOUT_S):
                reply = await call
        except TimeoutError:
            self.close()
            raise InputError("the analysis took too long; try again") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    def tell(self, method: str, *arguments: object) -> None:
        """Call a method without waiting for it, unless no worker runs."""
        with self._lock:
            if process := self._process:
                process.thread.submit(process.exchange, method, arguments)

    def job(self, question: str, *arguments: object) -> "RemoteJob":
        """`question` names a function of `questions`. Close the job when it is no longer wanted."""
        return RemoteJob(self, next(self._job_ids), question, arguments)

    async def let_it_work(self) -> None:
        """The worker runs in real time, so this waits in a thread and not by the loop's clock."""
        with self._lock:
            loop, sleepers = asyncio.get_running_loop(), self._ready_process().sleepers
            sleep = loop.run_in_executor(sleepers, time.sleep, JOB_POLL_S)
        await sleep

    def close(self) -> None:
        """End the worker. The next call starts another."""
        with self._lock:
            if self._process and self._idling:
                self._process.close()
                self._idling.cancel()
            self._process = None

    def _ready_process(self) -> WorkerProcess:
        # The strength is no concern of the worker's, and the Play page changes it for each game.
        settings = self._settings().model_copy(update={"level": None, "rating": None})
        self._asked_at = time.monotonic()
        if not self._process or not self._process.is_alive or self._process.settings != settings:
            self.close()
            self._process = WorkerProcess(settings)
            self._close_if_idle()
        return self._process

    def _close_if_idle(self) -> None:
        with self._lock:
            if (left_s := self._asked_at + IDLE_S - time.monotonic()) <= 0:
                self.close()
            elif self._process:
                self._idling = threading.Timer(left_s, self._close_if_idle)
                self._idling.daemon = True
                self._idling.start()


class RemoteJob:
    """Work of some seconds in the worker. It goes on from `advance` until `pause` or its end."""

    def __init__(
        self, worker: SharedWorker, number: int, question: str, arguments: tuple[object, ...]
    ) -> None:
        self._worker = worker
        self._number = number
        self._request = question, arguments
        self.progress = 0.0
        self.is_done = False
        self.result: Any = None

    async def advance(self) -> None:
        """The whole request goes with each call, so that a new worker can take it over."""
        state = await self._worker.ask("advance_job", self._number, *self._request)
        self.progress, self.is_done, self.result = state
        if not self.is_done:
            await self._worker.let_it_work()

    async def finish(self) -> None:
        while not self.is_done:
            await self.advance()

    def pause(self) -> None:
        self._worker.tell("pause_job", self._number)

    def close(self) -> None:
        self._worker.tell("end_job", self._number)
