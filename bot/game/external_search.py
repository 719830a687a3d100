"""Runs an external engine for one game, and starts it again when it fails."""

import asyncio
import math
from dataclasses import dataclass, replace
from typing import Literal

import chess.engine
import structlog

from bot.client.lag import LagMeter
from bot.common.clock import Clock
from bot.config.program import Declaration, Program
from bot.engines.external.engine import EngineFailedError, ExternalEngine
from bot.engines.external.launcher import Launcher
from bot.engines.external.results import ResignationError
from bot.engines.interface import SearchJob
from bot.engines.scheduler import NEVER_DUE, CoreScheduler
from bot.game.search_progress import PositionSearches
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.model.reports import EngineFailed, Listener
from bot.policy.timing import allow_external_time, start_wait_ms, with_go_limits

# The engine is given up for the game after this many failures in a row. So it is after this many
# hangs in all, if there is a substitute, since each hang costs a share of the clock.
MOST_FAILURES = 3
# It begins to ponder with its move, and is stopped if no core is free for that within this time.
UNLEASED_PONDER_S = 1.0

Verdict = Literal["moved", "substitute", "resign"]


@dataclass(eq=False)
class ExternalSearch:
    game: Game
    config: GameConfig
    clock: Clock
    lag: LagMeter
    cores: CoreScheduler
    launcher: Launcher
    report: Listener

    def __post_init__(self) -> None:
        self._log = structlog.get_logger(game=self.game.id)
        self._program: Program | None = None
        self._engine: ExternalEngine | None = None
        self._declaration: Declaration | None = None
        self._failures_in_a_row = self._hangs = self._overruns = 0
        self.is_given_up = self._is_wanted_now = False
        self._due_at = math.inf
        self._ponder_timer: asyncio.TimerHandle | None = None

    @property
    def declaration(self) -> Declaration:
        """The game's own process comes first, since the engine's file may have been replaced."""
        program = self.config.assets.program
        untried = Declaration(program.file.name if program else "", "", frozenset())
        return self._declaration or self.config.settings.declaration or untried

    def prepare(self) -> None:
        """Start the engine unless it runs, or another if a reload has changed it."""
        if not self._is_wanted_now:
            self._current_engine()

    async def search(self, searches: PositionSearches, may_ponder: bool) -> Verdict:
        """Add the engine's move to `searches`, or else say what is to be done without one."""
        self._is_wanted_now = True
        try:
            while engine := self._current_engine():
                if await self._try(engine, searches, may_ponder):
                    return "moved"
                if self._has_substitute:
                    break
        except ResignationError:
            return "resign"
        finally:
            self._is_wanted_now, self._due_at = False, math.inf
        return "substitute" if self._has_substitute else "resign"

    async def ponder(self) -> None:
        """Hold a core for the pondering that the engine has begun, until a search needs it."""
        async with self.cores.lease(NEVER_DUE) as lease:
            self._stop_pondering_in(None)
            try:
                await lease.preempted.wait()
            finally:
                # Without a preemption the opponent has moved, which may be a ponder hit.
                self._stop_pondering_in(0 if lease.preempted.is_set() else UNLEASED_PONDER_S)

    def release_engine(self) -> None:
        self._stop_pondering_in(None)
        if self._engine:
            self._engine.close()
            self._engine = None

    @property
    def _has_substitute(self) -> bool:
        return self.config.current.engine.substitute

    def _current_engine(self) -> ExternalEngine | None:
        if (program := self.config.assets.program) != self._program:
            self.release_engine()
            self._program, self._declaration = program, None
            self._failures_in_a_row = self._hangs = self._overruns = 0
            self.is_given_up = False
        if program and not (self.is_given_up or self.config.is_declared):
            self.is_given_up = True
            self._report("does not declare this game's variant")
        if not program or self.is_given_up:
            return None
        if not self._engine or self._engine.has_ended:
            them = self.game.opponent
            opponent = chess.engine.Opponent(
                them.label, them.title, them.rating, not them.is_person
            )
            self._engine = self.launcher.start(program, self.game.id, opponent, self._on_failure)
        return self._engine

    async def _try(
        self, engine: ExternalEngine, searches: PositionSearches, may_ponder: bool
    ) -> bool:
        move_clock, config = self.game.move_clock(self.clock.now()), self.config.current
        wait_s = start_wait_ms(move_clock, self.lag.estimate_ms, config) / 1000
        searches.each.clear()
        try:
            if not await engine.wait_until_ready(wait_s if self._has_substitute else None):
                self._report("is still starting")
                return False
            self._declaration = engine.declaration
            await self._search(engine, searches, may_ponder and self.cores.has_idle_core)
        except EngineFailedError:
            return False
        self._failures_in_a_row = 0
        return True

    async def _search(
        self, engine: ExternalEngine, searches: PositionSearches, ponders: bool
    ) -> None:
        game, now, config = self.game, self.clock.now(), self.config.current
        clocks = game.move_clock(now), game.move_clock(now, not game.color)
        allowance = allow_external_time(*clocks, self.lag.estimate_ms, self._overruns, config)
        limits = replace(allowance.limits, root_moves=searches.options.root_moves, ponder=ponders)
        self._due_at = now + allowance.hard_ms / 1000
        job = SearchJob(
            game.id,
            searches.board,
            with_go_limits(limits, config.engine.options.go_limits),
            self._due_at,
            preempted=asyncio.Event(),
            their_clock=allowance.their_clock,
            grace_s=allowance.grace_ms / 1000,
        )
        self._stop_pondering_in(None)
        marking = asyncio.create_task(self.cores.mark_one_as_taken())
        try:
            await searches.run(engine, job, self.clock)
        finally:
            marking.cancel()
            self._overruns += (is_overrun := self.clock.now() >= job.due_at)
        if is_overrun and self._overruns == 1:
            self._log.warning("the engine had to be told to move", at_ms=round(allowance.hard_ms))
        if ponders:
            self._stop_pondering_in(UNLEASED_PONDER_S)

    def _stop_pondering_in(self, seconds: float | None) -> None:
        if self._ponder_timer:
            self._ponder_timer.cancel()
        if seconds is not None and self._engine:
            loop = asyncio.get_running_loop()
            self._ponder_timer = loop.call_later(seconds, self._engine.stop_pondering)

    def _on_failure(self, cause: str) -> None:
        self._failures_in_a_row += 1
        self._hangs += self.clock.now() >= self._due_at
        hangs = self._hangs if self._has_substitute else 0
        self.is_given_up = max(self._failures_in_a_row, hangs) >= MOST_FAILURES
        self._report(cause)
        if self.game.has_clock:
            self._current_engine()

    def _report(self, cause: str) -> None:
        name = self.declaration.name
        failure = EngineFailed(self.clock.wall(), self.game.id, name, cause, self._outcome())
        self._log.warning("the engine failed", engine=name, cause=cause, outcome=failure.outcome)
        self.launcher.failures.append(failure)
        self.report(failure)

    def _outcome(self) -> str:
        if not self._has_substitute:
            return "the bot resigns" if self.is_given_up else "it is started again"
        if self.is_given_up:
            return "the built-in engine plays the rest of the game"
        return (
            "the built-in engine plays this move" if self._is_wanted_now else "it is started again"
        )
