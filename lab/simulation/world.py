"""A sandbox, a bot account on it, and a daemon that can be started, drained and killed."""

import asyncio
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, Self, TypeVar

import yaml

from bot.common.tasks import wait_at_most
from bot.config import LoadedConfig, load_config
from bot.daemon import Daemon, Host
from bot.model.reports import Listener
from bot.model.snapshot import Snapshot
from bot.policy.capacity import Machine
from bot.sandbox import Sandbox, User
from bot.sandbox.limits import REQUESTS_A_MINUTE
from lab.simulation.clock import SimulatedClock
from lab.simulation.disk import Disk
from lab.simulation.engine import SimulatedEngine

T = TypeVar("T")

ME = User("Zeitnot", title="BOT")
TWO_CORES = Machine(cores=2, memory_mb=4096)


class World:
    """An async context manager, which must run on the clock's loop."""

    def __init__(self, clock: SimulatedClock, folder: Path) -> None:
        self.clock = clock
        self._folder = folder
        self.sandbox = Sandbox(clock)
        self.site = self.sandbox.site
        self.site.limits.requests_a_minute = REQUESTS_A_MINUTE
        self.faults = self.sandbox.faults
        self.token = self.site.issue_token(ME)
        self.host = Host(clock, TWO_CORES, folder, SimulatedEngine)
        self.disk = Disk()
        self.listeners: list[Listener] = []
        self._daemon: Daemon | None = None
        self._running: asyncio.Task[None] | None = None
        self._command: asyncio.Task[Any] | None = None

    async def __aenter__(self) -> Self:
        await self.sandbox.__aenter__()
        return self

    async def __aexit__(self, *error: object) -> None:
        try:
            self.disk.limit_files_to(None)
            await self.kill()
        finally:
            await self.sandbox.__aexit__(*error)

    @property
    def has_stopped(self) -> bool:
        return self._running is None or self._running.done()

    @property
    def daemon(self) -> Daemon:
        assert self._daemon is not None
        return self._daemon

    def load(self, **settings: Any) -> LoadedConfig:
        """Load the settings through a file, as an operator would. They always name the sandbox."""
        path = self._folder / "config.yml"
        text = yaml.safe_dump({"token": self.token, **settings, "url": self.sandbox.url})
        with self.disk.limited_to(None):
            path.write_text(text)
        return load_config(path, {})

    def launch(self, **settings: Any) -> None:
        loaded = self.load(**settings)
        self._daemon = Daemon(loaded.config, self.host, self.listeners, loaded.assets)
        self._running = asyncio.create_task(self._daemon.run())

    async def start(self, **settings: Any) -> None:
        """Launch the daemon, and wait until it listens for challenges."""
        self.launch(**settings)
        await self.until(lambda: bool((state := self.snapshot()) and state.connected))

    def snapshot(self) -> Snapshot | None:
        return self._daemon.snapshot() if self._daemon else None

    def drain(self) -> None:
        self.daemon.drain()

    async def command(self, work: Coroutine[Any, Any, T]) -> T | None:
        """Run an operator's command. If the daemon stops first, cancel it and return None."""
        task = self._command = asyncio.create_task(work)
        endings: list[asyncio.Task[Any]] = [task, self._running] if self._running else []
        if endings:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
        return None if task.cancel() or task.cancelled() else task.result()

    async def stopped(self) -> None:
        """Wait for the daemon's end, and raise what it raised."""
        running, self._running = self._running, None
        if running:
            await running

    async def kill(self) -> None:
        """End the daemon as `kill -9` would. The server only sees the connections close."""
        running, self._running = self._running, None
        if self._command:
            self._command.cancel()
        if running:
            running.cancel()
            await asyncio.wait([running])
            if not running.cancelled():
                running.result()

    async def crash(self) -> None:
        """Kill the daemon, and lose what has not yet reached the disk."""
        with self.disk.limited_to(0):
            await self.kill()

    async def crash_at(self, step: str, within_s: float = 600) -> bool:
        """Crash at that step of recording a game. Return False if no game reaches it in time."""
        with self.disk.failing_at(step) as reached:
            await wait_at_most(within_s, reached)
            await self.crash()
        return reached.is_set()

    async def until(self, condition: Callable[[], object], within_s: float = 600) -> float:
        """Wait for the condition, and return the simulated seconds that it took, to within 2%."""
        began_at = self.clock.now()
        while not condition():
            if (waited_s := self.clock.now() - began_at) > within_s:
                raise TimeoutError(f"the condition was not met in {within_s} simulated seconds")
            if self.has_stopped:
                await self.stopped()
            await asyncio.sleep(max(0.005, waited_s / 50))
        return self.clock.now() - began_at
