"""Logs in, builds the parts that play for the account, and takes the operator's orders."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import structlog

import engine
from bot.answers import ArenaDetails
from bot.client import Client
from bot.clock import Clock
from bot.config import Config, Equipment, LiveConfig
from bot.daemon.dispatcher import Dispatcher
from bot.daemon.login import log_in
from bot.errors import CommandError
from bot.events import Account
from bot.game import GameContext, LagMeter, Notebook, TurnChecks
from bot.home import account_folder, holding
from bot.invitations import GameTerms
from bot.policy.capacity import Machine, fit_capacity
from bot.policy.cool_downs import Outcome
from bot.reports import Listener, Report
from bot.snapshot import Mode, Snapshot
from bot.store.orders import ArenaEntry
from bot.store.store import Store
from bot.thinking import MakeSearcher, Workshop, real_searcher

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
    make_searcher: MakeSearcher = real_searcher
    # Given the account's folder, returns the positions, as EPD, in which the last run crashed.
    recover: Callable[[Path], Sequence[str]] = _no_crash
    # False where the server is a sandbox in this process, which has no limit on requests.
    counts_requests: bool = True


class Daemon:
    """Use it only on its clock's event loop.

    An order raises `SetupError` if it is mistaken, and `CommandError` if it cannot be done now.
    """

    def __init__(
        self,
        config: Config,
        host: Host,
        listeners: Sequence[Listener] = (),
        equipment: Equipment | None = None,
    ) -> None:
        self._settings = LiveConfig(config)
        self._equipment = equipment or Equipment()
        self._host = host
        self._listeners = listeners
        self._mode: Mode = "playing"
        self._login: asyncio.Task[Account] | None = None
        self._dispatcher: Dispatcher | None = None
        self.logged_in = asyncio.Event()
        self.folder: Path | None = None  # the account's, once logged in
        self.login_failure: str | None = None  # why the latest attempt to log in failed
        self.has_finished = False  # whether it has drained, and has closed its store

    @property
    def mode(self) -> Mode:
        return self._mode

    @property
    def config(self) -> Config:
        return self._settings.current

    async def run(self) -> None:
        """Plays until drained. Raises `SetupError` for a token or account that cannot play."""
        token = self.config.token.get_secret_value()
        with ExitStack() as resources:
            client = Client(self.config.url, token, self._host.clock, self._report)
            client.budget.is_counting = self._host.counts_requests
            resources.callback(client.close)
            if account := await self._log_in(client):
                self._dispatcher = self._assemble(account, client, resources)
                self._dispatcher.set_mode(self._mode)
                self.logged_in.set()
                await self._dispatcher.run()
        self.has_finished = True

    def snapshot(self) -> Snapshot | None:
        """None until logged in. It waits for nothing, and costs one FEN for each game."""
        return self._dispatcher.snapshot() if self._dispatcher else None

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

    def reload(self, config: Config, equipment: Equipment) -> list[str]:
        """Running games follow from their next move. Returns the changes that need a restart."""
        kept = {key: getattr(self.config, key) for key in FIXED_AT_START}
        self._settings.current, self._equipment = config.model_copy(update=kept), equipment
        if dispatcher := self._dispatcher:
            self._fit(dispatcher.context.workshop)
            dispatcher.block_lists.refresh()
            dispatcher.on_change()
        return [key for key, value in kept.items() if getattr(config, key) != value]

    async def challenge(self, name: str, terms: GameTerms, games: int = 1) -> Outcome | None:
        """How the first challenge ended, or None if it waits for a slot, a cap or an answer."""
        return await self._wanting_games().fixtures.add(name, terms, games)

    def stop_series(self, name: str) -> bool:
        """Whether there was one."""
        return self._dispatcher is not None and self._dispatcher.fixtures.stop(name)

    async def join_arena(self, entry: ArenaEntry) -> ArenaDetails:
        return await self._wanting_games().arenas.join(entry)

    def leave_arena(self) -> bool:
        """Whether the bot was in one."""
        return self._dispatcher is not None and self._dispatcher.arenas.leave()

    def _set_mode(self, mode: Mode) -> None:
        if mode == self._mode:
            return
        if self._mode == "draining":
            raise CommandError("the bot is draining, and will exit when its games are over")
        log.info("the mode has changed", mode=mode)
        self._mode = mode
        if self._dispatcher:
            self._dispatcher.set_mode(mode)

    def _wanting_games(self) -> Dispatcher:
        if self._mode != "playing":
            raise CommandError(f"the bot is {self._mode}, and takes no new game")
        if not self._dispatcher:
            raise CommandError("the bot has not logged in yet")
        return self._dispatcher

    async def _log_in(self, client: Client) -> Account | None:
        """None if drained first."""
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
        workshop = Workshop(host.make_searcher, crashed, host.clock)
        resources.callback(workshop.close)
        self._fit(workshop)
        context = GameContext(
            account=account,
            settings=self._settings,
            clock=host.clock,
            client=client,
            workshop=workshop,
            notebook=Notebook(store.games),
            lag=LagMeter(),
            turn_checks=TurnChecks(client, host.clock),
            report=self._report,
        )
        return Dispatcher(context, store)

    def _fit(self, workshop: Workshop) -> None:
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
        workshop.fit(capacity, self._equipment)

    def _report(self, report: Report) -> None:
        for listener in self._listeners:
            listener(report)
