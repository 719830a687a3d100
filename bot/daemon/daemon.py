"""Logs in, and builds the parts that play for the account."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, urlsplit

import structlog

import engine
from bot.client import Client
from bot.clock import Clock
from bot.config import Config
from bot.daemon.dispatcher import Dispatcher
from bot.daemon.login import log_in
from bot.events import Account
from bot.game import GameContext, LagMeter
from bot.policy.capacity import Capacity, Machine, fit_capacity
from bot.reports import Listener, Report
from bot.snapshot import Snapshot
from bot.store import Store
from bot.thinking import EnginePool, Processor, Searcher, Workshop

log = structlog.get_logger()


def real_searcher(capacity: Capacity) -> Searcher:
    return Searcher(engine.Engine(hash_mb=capacity.hash_mb, threads=capacity.threads))


def _no_crash(folder: Path) -> Sequence[str]:
    return ()


@dataclass(frozen=True)
class Host:
    """What the daemon needs from the machine that it runs on."""

    clock: Clock
    machine: Machine
    data_folder: Path
    make_searcher: Callable[[Capacity], Searcher] = real_searcher
    # Given the account's folder, returns the positions, as EPD, in which the last run crashed.
    recover: Callable[[Path], Sequence[str]] = _no_crash


class Daemon:
    """Use it only on its clock's event loop."""

    def __init__(self, config: Config, host: Host, listeners: Sequence[Listener] = ()) -> None:
        self._config = config
        self._host = host
        self._listeners = listeners
        self._login: asyncio.Task[Account] | None = None
        self._dispatcher: Dispatcher | None = None
        self._is_draining = False

    async def run(self) -> None:
        """Plays until drained. Raises `SetupError` for a token or account that cannot play."""
        token = self._config.token.get_secret_value()
        with ExitStack() as resources:
            client = Client(self._config.url, token, self._host.clock, self._report)
            resources.callback(client.close)
            if account := await self._log_in(client):
                self._dispatcher = self._assemble(account, client, resources)
                await self._dispatcher.run()

    def drain(self) -> None:
        """Decline new games, finish the running ones, and let `run` return."""
        self._is_draining = True
        if self._dispatcher:
            self._dispatcher.drain()
        elif self._login:
            self._login.cancel()

    def snapshot(self) -> Snapshot | None:
        """None until logged in. It waits for nothing, and costs one FEN for each game."""
        return self._dispatcher.snapshot() if self._dispatcher else None

    async def _log_in(self, client: Client) -> Account | None:
        """None if drained first."""
        if self._is_draining:
            return None
        self._login = asyncio.create_task(log_in(client))
        try:
            await asyncio.wait([self._login])
        finally:
            self._login.cancel()
        return None if self._is_draining else self._login.result()

    def _assemble(self, account: Account, client: Client, resources: ExitStack) -> Dispatcher:
        clock, folder = self._host.clock, self._folder(account)
        log.info("logged in", account=account.username, url=client.origin, data=str(folder))
        store = resources.enter_context(closing(Store(folder / "state.sqlite")))
        recovered = self._host.recover(folder)
        for epd in recovered:
            store.add_crashed_position(epd)
        capacity = self._capacity()
        engines = EnginePool(lambda: self._host.make_searcher(capacity))
        resources.callback(engines.close)
        crashed = store.crashed_positions().union(recovered)
        workshop = Workshop(engines, Processor(capacity.searches, clock), crashed)
        lane = Processor(1, clock)
        context = GameContext(
            account, self._config, clock, client, workshop, lane, LagMeter(), self._report
        )
        return Dispatcher(context, store)

    def _folder(self, account: Account) -> Path:
        server = quote(urlsplit(self._config.url).hostname or "", safe="")
        return self._host.data_folder / server / account.id

    def _capacity(self) -> Capacity:
        machine, wanted = self._host.machine, self._config.engine.uci_options
        capacity = fit_capacity(self._config, machine)
        if (capacity.hash_mb, capacity.threads) != (wanted.hash, wanted.threads):
            log.warning(
                "Hash and Threads are scaled down, so that all games fit the machine",
                hash_mb=capacity.hash_mb,
                threads=capacity.threads,
                cores=machine.cores,
                memory_mb=machine.memory_mb,
            )
        return capacity

    def _report(self, report: Report) -> None:
        for listener in self._listeners:
            listener(report)
