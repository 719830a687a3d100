"""Runs one soak and collects its findings."""

import asyncio
import gc
import os
import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NoReturn
from unittest import mock

import psutil
import structlog

from bot.common.tasks import Scope
from bot.lichess.variants import VARIANTS
from engine import best_move
from lab.simulation import ME, SimulatedClock, World
from lab.soak.audit import Audit
from lab.soak.fault_injector import FaultInjector
from lab.soak.operator import Operator
from lab.soak.opponents import ANN, Opponents
from lab.soak.records import faults_in_records

Faults = Literal["host", "engine", "both"]

CONCURRENCY = 4
SETTINGS: dict[str, object] = {
    "challenge": {
        # One is left out, so that some challenges are declined.
        "variants": [key for key in VARIANTS if key != "kingOfTheHill"],
        "concurrency": CONCURRENCY,
        "accept_bot": True,
        "max_simultaneous_games_per_user": 1000,
        "time_controls": ["bullet", "blitz", "correspondence"],
    },
    "correspondence": {"move_time": 2, "disconnect_time": 1, "checkin_period": 120},
    # The audit knows a move by the search that found it.
    "engine": {"shipped_book": False},
    "pgn_file_grouping": "all",
    "greeting": {"hello": "Hello {opponent}", "goodbye": "Thanks"},
}
FAULTY_ENGINE = {
    "external": True,
    "protocol": "python",
    "name": str(Path(__file__).with_name("faulty_engine.py")),
}
# The engine's processes inherit this variable, by which they can be found even as orphans.
MARK = "SOAK_PROCESS"
GAMES_PER_RESTART = 10
STEADY_ROUND_TRIP_S = 0.1
# An idle daemon keeps its engines' threads, its store's, its stream's and a few warm connections.
MOST_IDLE_THREADS = 4 * CONCURRENCY + 4
MOST_GROWTH_MB = 5.0


@dataclass(frozen=True)
class Usage:
    threads: int
    sockets: int
    memory_mb: float
    processes: int = 0  # of external engines

    @classmethod
    def now(cls) -> "Usage":
        gc.collect()
        process = psutil.Process()
        sockets = len(process.net_connections("tcp"))
        return cls(
            threading.active_count(),
            sockets,
            process.memory_info().rss / 2**20,
            _engine_processes(),
        )


def _engine_processes() -> int:
    """Count the engines and what they have started, and the shells that watch over their groups."""
    me, found = os.getpid(), psutil.process_iter(["environ", "name", "ppid", "cmdline"])
    return sum(
        (info["ppid"] == me and info["name"] == "sh")
        or (
            (info["environ"] or {}).get(MARK) == str(me)
            and "bot.analysis.worker" not in info["cmdline"]
        )
        for info in (process.info for process in found)
    )


@dataclass
class Findings:
    violations: list[str] = field(default_factory=list)
    excused_flags: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    endings: Counter[str] = field(default_factory=Counter)
    usage: dict[str, Usage] = field(default_factory=dict)
    simulated_s: float = 0
    busiest_minute: int = 0  # in requests


def soak(
    games: int,
    seed: int,
    on_progress: Callable[[int], None] = lambda _: None,
    faults: Faults = "host",
) -> Findings:
    """The daemon and the sandbox share this process, so a leak in either shows."""
    random.seed(seed)
    # A variant's kernel and network load once, at its first game, which would look like a leak.
    for variant in VARIANTS.values():
        best_move(variant.board(), depth=1)
    findings = Findings(usage={"before": Usage.now()})
    _collect_errors(findings.violations)
    clock = SimulatedClock()
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, {MARK: str(os.getpid())}):
        run = _Soak(World(clock, Path(folder)), random.Random(seed), findings, faults)
        clock.run(run.play(games, on_progress))
    structlog.reset_defaults()
    findings.usage["after"] = _once_threads_have_ended(findings.usage["before"])
    findings.violations += leaks(findings.usage)
    return findings


def leaks(usage: dict[str, Usage]) -> list[str]:
    before, midway, idle, after = (usage[when] for when in ("before", "midway", "idle", "after"))
    excesses = {
        "threads outlived the daemon": after.threads - before.threads,
        "sockets outlived the daemon": after.sockets - before.sockets,
        "processes outlived the daemon": after.processes,
        "processes too many in the idle daemon": idle.processes,
        "threads too many in the idle daemon": idle.threads - before.threads - MOST_IDLE_THREADS,
        "sockets too many in the idle daemon": idle.sockets
        - before.sockets
        - 2 * MOST_IDLE_THREADS,
        "MB too much growth": round(idle.memory_mb - midway.memory_mb - MOST_GROWTH_MB, 1),
    }
    return [f"{excess} {what}" for what, excess in excesses.items() if excess > 0]


class _Soak:
    def __init__(
        self, world: World, rng: random.Random, findings: Findings, faults: Faults
    ) -> None:
        self._world = world
        self._rng = rng
        self._findings = findings
        self._opponents = Opponents(world, rng)
        self._injector = FaultInjector(world, rng)
        self._operator = Operator(world, rng, ANN)
        self._pgn_file = world.host.data_folder / "pgn" / f"{ME.name} games.pgn"
        self._settings = SETTINGS | {"pgn_directory": str(self._pgn_file.parent)}
        self._settings |= {} if faults == "host" else {"engine": FAULTY_ENGINE}
        self._host_fails = faults != "engine"
        self._audit = Audit(
            world, CONCURRENCY, self._injector.disruptions_of, self._operator.unstored_arenas
        )

    async def play(self, games: int, on_progress: Callable[[int], None]) -> None:
        findings, scope = self._findings, Scope()
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(lambda _, error: findings.violations.append(str(error)))
        self._world.site.on_game_start.append(lambda _: on_progress(self._opponents.games_started))
        async with self._world:
            # A token's very first login takes a proxy's refusal for a mistake in `url`.
            await self._world.start(**self._settings)
            scope.spawn(self._opponents.challenge(games))
            scope.spawn(self._opponents.act_in_games())
            scope.spawn(self._operator.give_commands())
            await scope.run(self._restart_and_finish(games, self._inject_faults(scope)))
        folder = self._world.daemon.folder
        assert folder is not None
        findings.violations += faults_in_records(self._audit.played, folder, self._pgn_file)
        findings.busiest_minute = self._world.site.limits.busiest_minute
        findings.violations += self._audit.violations
        (findings.excused_flags if self._host_fails else findings.violations).extend(
            self._audit.excused_flags
        )
        findings.counts = self._audit.counts + self._injector.counts + self._operator.counts
        findings.endings, findings.simulated_s = self._audit.endings, self._world.clock.now()

    def _inject_faults(self, scope: Scope) -> Callable[[], object]:
        """Return the function that stops the filling of the disk."""
        if not self._host_fails:
            self._world.faults.round_trip_s = STEADY_ROUND_TRIP_S
            return lambda: None
        self._injector.fail_requests()
        scope.spawn(self._injector.break_streams())
        scope.spawn(self._injector.disrupt_network())
        scope.spawn(self._injector.suspend())
        return scope.spawn(self._injector.fill_disk(self._pgn_file)).cancel

    async def _restart_and_finish(
        self, games: int, stop_filling_disk: Callable[[], object]
    ) -> None:
        """Restarts would hide a leak, so one daemon plays the whole second half."""
        restarts = range(GAMES_PER_RESTART // 2, games // 2, GAMES_PER_RESTART)
        for started in restarts if self._host_fails else ():
            await self._until_started(started)
            await asyncio.sleep(self._rng.uniform(0, 20))
            await self._injector.restart(self._settings)
        # The last daemon must have made its engines before its memory is first measured.
        warm = min(games, self._opponents.games_started + 2 * CONCURRENCY)
        await self._until_started(max(warm, games * 3 // 5))
        await asyncio.sleep(10)
        self._findings.usage["midway"] = Usage.now()
        await self._until_started(games)
        self._operator.is_done = True
        stop_filling_disk()
        self._world.disk.limit_files_to(None)
        # By then the last arena is over, and the last challenge has left the queue.
        await asyncio.sleep(700)
        await self._world.until(lambda: not self._world.site.games_of(ME), within_s=86_400)
        await asyncio.sleep(1000)
        state = self._world.snapshot()
        if not state or state.slots_taken or state.games or state.correspondence_waiting:
            self._findings.violations.append(f"with every game over, the daemon is at {state}")
        self._findings.usage["idle"] = Usage.now()

    async def _until_started(self, games: int) -> None:
        while (started := self._opponents.games_started) < games:
            await self._world.until(lambda: self._opponents.games_started > started, within_s=3600)


def _collect_errors(violations: list[str]) -> None:
    """Count whatever the daemon logs as an error as a violation."""

    def collect(_logger: object, level: str, entry: object) -> NoReturn:
        violations.append(f"the daemon logged {entry}")
        raise structlog.DropEvent

    structlog.configure(
        processors=[structlog.processors.format_exc_info, collect],
        wrapper_class=structlog.make_filtering_bound_logger("error"),
    )


def _once_threads_have_ended(before: Usage) -> Usage:
    give_up_at = time.monotonic() + 20
    while threading.active_count() > before.threads and time.monotonic() < give_up_at:
        time.sleep(0.01)
    return Usage.now()
