"""One process of an external engine, from its start until it quits, fails or is killed."""

import asyncio
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import chess
import chess.engine
from structlog.typing import FilteringBoundLogger

from bot.common.tasks import give_up_after, wait_at_most
from bot.common.text import printable
from bot.config.program import Declaration, Program
from bot.engines.external.options import OptionError, match_options
from bot.engines.external.process_group import ProcessGroup
from bot.engines.external.protocols import Protocol, Uci, XBoard
from bot.engines.external.results import ExternalResult, ResignationError, limit_of, result_of
from bot.engines.interface import ChessEngine, SearchJob

T = TypeVar("T")

# Some engines load a large network, or clear gigabytes of hash.
LONGEST_START_S = 60.0
LONGEST_QUIT_S = 2.0
PROGRESS_EVERY_S = 0.25
LONGEST_NAME = 50
PYTHON_HOST = Path(__file__).with_name("python_host.py")


class EngineFailedError(Exception):
    """The message says what the engine did, as in "exited with status 1". It has been killed."""


@dataclass(eq=False)
class ExternalEngine(ChessEngine):
    """`run` it in a task. After a failure it is of no more use, so start another."""

    program: Program
    environment: Mapping[str, str]
    checksum_of: Callable[[Path], Awaitable[str]]
    log: FilteringBoundLogger
    opponent: chess.engine.Opponent | None = None
    on_failure: Callable[[str], None] = lambda cause: None

    def __post_init__(self) -> None:
        self.declaration: Declaration | None = None  # It is set once the engine is ready.
        self.failure: str | None = None
        self._protocol: Protocol | None = None
        self._group: ProcessGroup | None = None
        self._is_pondering = False
        self._has_settled = asyncio.Event()  # It is ready, or never will be.
        self._ended = asyncio.get_running_loop().create_future()  # It has failed, or is closed.

    @property
    def has_ended(self) -> bool:
        return self._ended.done()

    @property
    def last_errors(self) -> list[str]:
        """The last lines of its standard error."""
        return list(self._protocol.last_errors) if self._protocol else []

    async def run(self) -> None:
        """Return, or be cancelled, only when none of its processes is left."""
        try:
            protocol = await self._spawn()
        except (OSError, ValueError) as error:
            self._fail(f"cannot be started: {getattr(error, 'strerror', None) or error}")
            return
        try:
            with suppress(EngineFailedError):
                await self._unless_ended(self._get_ready(protocol))
            await asyncio.wait([self._ended])
            if protocol.is_heard:
                protocol.send_line("quit")
                await asyncio.wait([protocol.returncode], timeout=LONGEST_QUIT_S)
        finally:
            self.kill()
            assert protocol.transport is not None
            # A process that has left the group may still hold a pipe open.
            await asyncio.wait([protocol.returncode], timeout=LONGEST_QUIT_S)
            protocol.transport.close()

    async def wait_until_ready(self, seconds: float | None = None) -> bool:
        """Return False if it is still starting. Raise `EngineFailedError` if it has failed."""
        await give_up_after(seconds, self._has_settled.wait())
        if self.failure:
            raise EngineFailedError(self.failure)
        return self.declaration is not None

    async def search(self, job: SearchJob) -> ExternalResult:
        """With `limits.ponder`, it then ponders until the next search, or `stop_pondering`."""
        protocol = self._protocol
        assert protocol is not None
        began_at, ponders = protocol.loop.time(), job.limits.ponder and protocol.can_ponder
        self._is_pondering = False
        watching = asyncio.create_task(self._watch(protocol, job, began_at))
        try:
            played = await self._unless_ended(
                protocol.play(
                    job.board,
                    limit_of(job),
                    info=chess.engine.INFO_BASIC,
                    ponder=ponders,
                    root_moves=job.limits.root_moves or None if protocol.takes_root_moves else None,
                )
            )
        except asyncio.CancelledError:
            # Not every engine can be stopped, and its late answer must not pass for the next one.
            self.kill()
            raise
        finally:
            watching.cancel()
        self._is_pondering = ponders
        if played.resigned:
            raise ResignationError
        if not played.move:
            raise self._fail("gave no move")
        chosen = (played.move, played.ponder) if played.ponder else (played.move,)
        return self._result(protocol.thinking(job.board, has_answered=True), chosen, began_at)

    def stop_pondering(self) -> None:
        protocol = self._protocol
        if protocol and self._is_pondering and not self.has_ended:
            self._is_pondering = False
            protocol.send_line(protocol.stop_pondering)

    def close(self) -> None:
        """Ask it to quit, since some engines save what they have learnt."""
        if not self.has_ended:
            self._ended.set_result(None)
        self._has_settled.set()

    def kill(self) -> None:
        self.close()
        if self._protocol:
            self._protocol.is_heard = False
        if self._group:
            self._group.kill()

    def _fail(self, cause: str) -> EngineFailedError:
        is_news = not self.has_ended
        self.kill()
        if is_news:
            self.failure = printable(cause)
            self.on_failure(self.failure)
        return EngineFailedError(self.failure or "was closed")

    async def _spawn(self) -> Protocol:
        program = self.program
        group = self._group = ProcessGroup()
        protocol = self._protocol = (XBoard if program.protocol == "xboard" else Uci)()
        protocol.log, protocol.on_fault = self.log, self._fail
        # Killing what the engine has left behind closes the pipes, which `returncode` waits for.
        protocol.on_exit = group.kill
        protocol.returncode.add_done_callback(lambda _: self._note_exit(protocol))
        await protocol.loop.subprocess_exec(
            lambda: protocol,
            *_command_for(program),
            cwd=program.working_dir,
            env=self.environment,
            process_group=group.id,
            stderr=subprocess.DEVNULL if program.silences_stderr else subprocess.PIPE,
        )
        return protocol

    def _note_exit(self, protocol: Protocol) -> None:
        status = protocol.returncode.result()
        how = (
            f"exited with status {status}" if status >= 0 else f"died ({signal.strsignal(-status)})"
        )
        self._fail(": ".join([how, *filter(None, self.last_errors[-1:])]))

    async def _get_ready(self, protocol: Protocol) -> None:
        silence = f"did not answer as a {self.program.protocol} engine in {LONGEST_START_S:g} s"
        timer = protocol.loop.call_later(LONGEST_START_S, self._fail, silence)
        try:
            checksum = await self.checksum_of(self.program.file)
            await protocol.initialize()
            await protocol.configure(match_options(self.program.options, protocol.options))
            await protocol.send_opponent_information(opponent=self.opponent)
            protocol.begin_game()
            await protocol.ping()
        finally:
            timer.cancel()
        name = printable(protocol.id.get("name") or self.program.file.name)[:LONGEST_NAME]
        self.declaration = Declaration(name, checksum, protocol.variants)
        self._has_settled.set()

    async def _unless_ended(self, work: Coroutine[Any, Any, T]) -> T:
        task = asyncio.create_task(work)
        try:
            await asyncio.wait([task, self._ended], return_when=asyncio.FIRST_COMPLETED)
            if task.done():
                return task.result()
        except OptionError as error:
            raise self._fail(str(error)) from None
        # Whatever an engine makes python-chess raise, another must play the move.
        except Exception as error:
            is_bad_move = any(isinstance(cause, ValueError) for cause in error.args)
            how = "answered a bad move" if is_bad_move else "cannot be used"
            raise self._fail(f"{how} ({error})") from None
        finally:
            task.cancel()
        raise self._fail("was closed")

    def _result(
        self, info: chess.engine.InfoDict, chosen: tuple[chess.Move, ...], began_at: float
    ) -> ExternalResult:
        assert self.declaration is not None
        elapsed_ms = (asyncio.get_running_loop().time() - began_at) * 1000
        return result_of(info, chosen, self.declaration.name, elapsed_ms)

    async def _watch(self, protocol: Protocol, job: SearchJob, began_at: float) -> None:
        """Report progress. When the move is due, ask for it, and kill an engine that gives none."""
        loop = protocol.loop
        while (left_s := job.due_at - loop.time()) > 1e-6:
            if await wait_at_most(min(left_s, PROGRESS_EVERY_S), job.preempted):
                break
            info = protocol.thinking(job.board, has_answered=False)
            if any(first := tuple(info.get("pv", ())[:1])):
                job.on_iteration(self._result(info, first, began_at))
        protocol.send_line(protocol.stop_thinking)
        await asyncio.sleep(job.grace_s)
        self._fail(f"gave no move in {loop.time() - began_at:.1f} s")


def _command_for(program: Program) -> list[str]:
    runner = program.interpreter
    if program.protocol == "python":
        runner = (*(runner or [sys.executable]), str(PYTHON_HOST))
    return [*runner, str(program.file), *program.arguments]
