"""Logs in, opens the account's files, runs the dispatcher, and takes the operator's commands."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import structlog

import engine
from bot.analysis.process import SharedWorker
from bot.client import Client
from bot.common.clock import Clock
from bot.common.errors import CommandError, SetupError
from bot.config import Assets, Config, LiveConfig
from bot.daemon.dispatcher import Dispatcher
from bot.daemon.login import log_in
from bot.daemon.resigning import WayOut, resign
from bot.engines.books import Books
from bot.engines.builtin import BuiltinEngine
from bot.engines.external.engine import ExternalEngine
from bot.engines.external.launcher import Launcher
from bot.engines.pool import EnginePool, MakeEngine
from bot.lichess.events import Account
from bot.lichess.responses import ArenaDetails
from bot.model.challenges import GameTerms
from bot.model.reports import Listener, Report
from bot.model.snapshot import Mode, Snapshot
from bot.policy.capacity import Machine, fit_capacity
from bot.policy.cool_downs import Outcome
from bot.policy.pairings import undeclared_variants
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
    external_engine: type[ExternalEngine] = ExternalEngine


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
        self._launcher = Launcher(config, host.external_engine)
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
        """Play until drained. Raise `SetupError` for an unusable token, account or engine."""
        token = self.config.token.get_secret_value()
        async with AsyncExitStack() as resources:
            resources.push_async_callback(self._launcher.close)
            client = Client(self.config.url, token, self._host.clock, self._report)
            client.rate_limit.is_counting = self._host.counts_requests
            resources.callback(client.close)
            resources.callback(self.worker.close)
            trial = asyncio.create_task(self._try_engines_at_start())
            resources.callback(trial.cancel)
            if account := await self._log_in(client):
                self.dispatcher = self._assemble(account, client, resources)
                self.dispatcher.set_mode(self._mode)
                self.logged_in.set()
                await self.dispatcher.run()
            if trial.done() and (error := trial.result()):
                raise error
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

    async def require_engines(self) -> None:
        """Raise `SetupError` now for an unusable engine. `run` does so only after its games."""
        if self._config.untried_programs:
            for warning in await self.try_engines(self.config, self._config.assets):
                log.warning(warning)

    async def try_engines(self, config: Config, assets: Assets) -> list[str]:
        """Start each external engine once, and learn what it declares. Return any warnings."""
        trial = LiveConfig(config, assets)
        trial.declare(await self._launcher.try_out(assets.programs))
        self._config.declare(trial.declarations)
        if self.dispatcher:
            self.dispatcher.on_change()
        return undeclared_variants(trial)

    def reload(self, config: Config, assets: Assets) -> list[str]:
        """Apply settings whose engines have been tried. Return the keys that need a restart."""
        kept = {key: getattr(self.config, key) for key in FIXED_AT_START}
        self._config.replace(config.model_copy(update=kept), assets)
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
        dispatcher = self._wanting_games()
        if name.lower() in dispatcher.store.people.blocked:
            raise SetupError(f"{name} is blocked; `zeitnot unblock {name}` undoes that")
        return await dispatcher.series.add(name, terms, games)

    def block(self, user_id: str) -> None:
        log.info("blocking", user=user_id)
        self._running().block(user_id)

    def unblock(self, user_id: str) -> bool:
        """Return whether `block` had blocked this user."""
        people = self._running().store.people
        if was_blocked := user_id in people.blocked:
            log.info("unblocking", user=user_id)
            people.unblock(user_id)
        return was_blocked

    async def resign(self, game_id: str) -> WayOut:
        dispatcher = self._running()
        return await resign(game_id, dispatcher.games, dispatcher.client)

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
        return self._running()

    def _running(self) -> Dispatcher:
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

    async def _try_engines_at_start(self) -> SetupError | None:
        """The last run's games do not wait for this, and are played out even if it fails."""
        assets = self._config.assets
        try:
            await self.require_engines()
        except SetupError as error:
            if self._config.assets is not assets:  # A reload has brought engines that work.
                return None
            log.warning("the engine is unusable; exiting after any running games", error=str(error))
            await self.logged_in.wait()
            self.drain()
            return error
        return None

    def _note_login_failure(self, cause: str) -> None:
        self.login_failure = cause

    def _assemble(self, account: Account, client: Client, resources: AsyncExitStack) -> Dispatcher:
        host, folder = self._host, account_folder(self._host.data_folder, client.origin, account.id)
        resources.enter_context(holding(folder))
        self.folder = folder
        log.info("logged in", account=account.username, url=client.origin, data=str(folder))
        store = resources.enter_context(closing(Store(folder)))
        crashed = store.crashed_positions(engine.kernel_version(), host.recover(folder))
        pool = EnginePool(host.make_engine, host.machine, crashed, host.clock)
        resources.callback(pool.close)
        books = resources.enter_context(closing(Books()))
        self._configure(pool)
        return Dispatcher(
            account,
            self._config,
            client,
            host.clock,
            store,
            pool,
            self._launcher,
            books,
            self.worker,
            self._report,
        )

    def _configure(self, pool: EnginePool) -> None:
        machine, assets = self._host.machine, self._config.assets
        scaled = set()
        for config in map(self.config.with_rules, [(), *assets.by_rules]):
            wanted, capacity = config.engine.uci_options, fit_capacity(config, machine)
            is_whole = (capacity.hash_mb, capacity.threads) == (wanted.hash, wanted.threads)
            if not (is_whole or config.engine.external):
                scaled.add(capacity)
        for capacity in scaled:
            log.warning(
                "Hash and Threads are scaled down, so that all games fit the machine",
                hash_mb=capacity.hash_mb,
                threads=capacity.threads,
                cores=machine.cores,
                memory_mb=machine.memory_mb,
            )
        pool.configure(self.config, assets)

    def _report(self, report: Report) -> None:
        for listener in self._listeners:
            listener(report)
