"""Lets the web server's thread call the daemon, on the daemon's own loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from bot.daemon import Daemon
from bot.model.snapshot import Snapshot
from bot.policy.capacity import Machine, fit_capacity

ANSWER_TIMEOUT_S = 2.0

T = TypeVar("T")


class DaemonLink:
    """Make it on the daemon's loop. Its methods raise `TimeoutError` if that loop is stuck.

    Of `daemon`, only these immutable values may be read without `call`: `config`, `folder`, `mode`,
    `login_failure` and `has_finished`. Its `worker` can be used from any thread.
    """

    def __init__(self, daemon: Daemon, machine: Machine) -> None:
        self.daemon = daemon
        self._machine = machine
        self._loop = asyncio.get_running_loop()

    async def call(self, work: Callable[[], T]) -> T:
        async def on_its_loop() -> T:
            return work()

        answer = asyncio.run_coroutine_threadsafe(on_its_loop(), self._loop)
        async with asyncio.timeout(ANSWER_TIMEOUT_S):
            return await asyncio.wrap_future(answer)

    async def snapshot(self) -> Snapshot | None:
        return await self.call(self.daemon.snapshot)

    async def has_spare_core(self) -> bool:
        """Return whether a core is left when every game searches at once."""
        try:
            snapshot = await self.snapshot()
        except TimeoutError:
            return False
        config = self.daemon.config
        threads = (
            config.engine.uci_options.threads
            if config.engine.external
            else fit_capacity(config, self._machine).threads
        )
        return not snapshot or len(snapshot.games) * threads < self._machine.cores
