"""Logs in, opens the account's files, runs the dispatcher, and takes the operator's commands."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import structlog

import engine
from bot.analysis.process import SharedWorker
from bot.client import Client
from bot.common.clock import Clock
from bot.common.errors import CommandError
from bot.config import Assets, Config, LiveConfig
from bot.daemon.dispatcher import Dispatcher
from bot.daemon.login import log_in
from bot.engines.books import Books
from bot.engines.builtin import BuiltinEngine
from bot.engines.pool import EnginePool, MakeEngine
from bot.lichess.events import Account
from bot.lichess.responses import ArenaDetails
from bot.model.challenges import GameTerms
from bot.model.reports import Listener, Report
from bot.model.snapshot import Mode, Snapshot
from bot.policy.capacity import Machine, fit_capacity
from bot.policy.cool_downs import Outcome
from bot.store.data_dir import account_folder, holding
from bot.store.schedule import ArenaEntry
from bot.store.store import Store

log = structlog.get_logger()

FIXED_AT_START = ("token", "url", "web")


def _no_crash(folder: Path) -> Sequence[str]:
    return ()


@dataclass(frozen=True)
class Host:
    """What the daemon needs from the machine that it runs on."""

    clock: Clock
    machine: Machine
    data_folder: Path
    make_engine: MakeEngine = BuiltinEngine
    # This gets the account's folder, and returns the positions (EPD) where the last run crashed.
    recover: Callable[[Path], Sequence[str]] = _no_crash
    # This is False where the server is a sandbox in this process, with no limit on requests.
    counts_requests: bool = True


class Daemon:
    """Use it only on its clock's event loop.

    A command raises `SetupError` if it is mistaken, and `CommandError` if it cannot be done now.
    """

    def __init__(
        self,
        config: Config,
        host: Host,
        listeners: Sequence[Listener] = (),
        assets: Assets | None = None,
    ) -> None:
        self._config = LiveConfig(config, assets or Assets())
        self._host = host
        self._listeners = listeners
        self._mode: Mode = "playing"
        self._login: asyncio.Task[Account] | None = None
        self.dispatcher: Dispatcher | None = None
        self.worker = SharedWorker(lambda: self.config.engine)
        self.logged_in = asyncio.Event()
        self.folder: Path | None = None  # the account's, once logged in
        self.login_failure: str | None = None  # why the latest attempt to log in failed
        self.has_finished = False  # whether it has drained, and has closed its store

    @property
    def mode(self) -> Mode:
        return self._mode

    @property
    def config(self) -> Config:
        return self._config.current

    async def run(self) -> None:
        """Play until drained. Raise `SetupError` for a token or account that cannot play."""
        token = self.config.token.get_secret_value()
        with ExitStack() as resources:
            client = Client(self.config.url, token, self._host.clock, self._report)
            client.rate_limit.is_counting = self._host.counts_requests
            resources.callback(client.close)
            resources.callback(self.worker.close)
            if account := await self._log_in(client):
                self.dispatcher = self._assemble(account, client, resources)
                self.dispatcher.set_mode(self._mode)
                self.logged_in.set()
                await self.dispatcher.run()
        self.has_finished = True

    def snapshot(self) -> Snapshot | None:
        """Return None before the login. This never waits, and costs one FEN for each game."""
        return self.dispatcher.snapshot() if self.dispatcher else None

    def pause(self) -> None:
        """Take no new game until `resume`. Those that have begun go on."""
        self._set_mode("paused")

    def resume(self) -> None:
        self._set_mode("playing")

    def drain(self) -> None:
        """Decline new games, finish the running ones, and let `run` return."""
        self._set_mode("draining")
        if self._login:
            self._login.cancel()

    def reload(self, config: Config, assets: Assets) -> list[str]:
        """Apply new settings from the next move on. Return the keys that need a restart."""
        kept = {key: getattr(self.config, key) for key in FIXED_AT_START}
        self._config.current, self._config.assets = config.model_copy(update=kept), assets
        if dispatcher := self.dispatcher:
            self._configure(dispatcher.pool)
            dispatcher.block_lists.refresh()
            dispatcher.on_change()
        return [key for key, value in kept.items() if getattr(config, key) != value]

    def forget_chosen_strength(self, user_id: str) -> None:
        """Let the settings decide the strength of this person's next games."""
        if self.dispatcher:
            self.dispatcher.store.people.forget(user_id)

    async def challenge(self, name: str, terms: GameTerms, games: int = 1) -> Outcome | None:
        """Return the first challenge's outcome, or None if it waits for a slot or an answer."""
        return await self._wanting_games().series.add(name, terms, games)

    def stop_series(self, name: str) -> bool:
        """End the series against `name`, and return whether there was one."""
        return self.dispatcher is not None and self.dispatcher.series.stop(name)

    async def join_arena(self, entry: ArenaEntry) -> ArenaDetails:
        return await self._wanting_games().arenas.join(entry)

    def leave_arena(self) -> bool:
        """Leave the arena, and return whether the bot was in one."""
        return self.dispatcher is not None and self.dispatcher.arenas.leave()

    def _set_mode(self, mode: Mode) -> None:
        if mode == self._mode:
            return
        if self._mode == "draining":
            raise CommandError("the bot is draining, and will exit when its games are over")
        log.info("the mode has changed", mode=mode)
        self._mode = mode
        if self.dispatcher:
            self.dispatcher.set_mode(mode)

    def _wanting_games(self) -> Dispatcher:
        if self._mode != "playing":
            raise CommandError(f"the bot is {self._mode}, and takes no new game")
        if not self.dispatcher:
            raise CommandError("the bot has not logged in yet")
        return self.dispatcher

    async def _log_in(self, client: Client) -> Account | None:
        """Return None if the daemon is drained first."""
        if self._mode == "draining":
            return None
        token = self.config.token.get_secret_value()
        login = log_in(client, token, self._host.data_folder, self._note_login_failure)
        self._login = asyncio.create_task(login)
        try:
            await asyncio.wait([self._login])
        finally:
            self._login.cancel()
        return None if self._login.cancelled() else self._login.result()

    def _note_login_failure(self, cause: str) -> None:
        self.login_failure = cause

    def _assemble(self, account: Account, client: Client, resources: ExitStack) -> Dispatcher:
        host, folder = self._host, account_folder(self._host.data_folder, client.origin, account.id)
        resources.enter_context(holding(folder))
        self.folder = folder
        log.info("logged in", account=account.username, url=client.origin, data=str(folder))
        store = resources.enter_context(closing(Store(folder)))
        crashed = store.crashed_positions(engine.kernel_version(), host.recover(folder))
        pool = resources.enter_context(closing(EnginePool(host.make_engine, crashed, host.clock)))
        books = resources.enter_context(closing(Books()))
        self._configure(pool)
        return Dispatcher(
            account, self._config, client, host.clock, store, pool, books, self.worker, self._report
        )

    def _configure(self, pool: EnginePool) -> None:
        machine, wanted = self._host.machine, self.config.engine.uci_options
        capacity = fit_capacity(self.config, machine)
        if (capacity.hash_mb, capacity.threads) != (wanted.hash, wanted.threads):
            log.warning(
                "Hash and Threads are scaled down, so that all games fit the machine",
                hash_mb=capacity.hash_mb,
                threads=capacity.threads,
                cores=machine.cores,
                memory_mb=machine.memory_mb,
            )
        pool.configure(capacity, self._config.assets)

    def _report(self, report: Report) -> None:
        for listener in self._listeners:
            listener(report)
