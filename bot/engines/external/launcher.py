"""Starts external engines, tries them out, and sees to it that all have ended at the close."""

import asyncio
import hashlib
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import chess.engine
import structlog

from bot.common.errors import CommandError, SetupError
from bot.config import Config
from bot.config.program import Declaration, Program
from bot.engines.external.engine import EngineFailedError, ExternalEngine
from bot.engines.external.process_group import engine_environment
from bot.model.reports import EngineFailed

SHOWN_FAILURES = 20
CHECKSUM_DIGITS = 6
TRIAL_OPPONENT = chess.engine.Opponent("Trial", "BOT", 1500, is_engine=True)


class Launcher:
    def __init__(self, config: Config, kind: type[ExternalEngine] = ExternalEngine) -> None:
        self.failures: deque[EngineFailed] = deque(maxlen=SHOWN_FAILURES)
        self._kind = kind
        self._environment = engine_environment(config)
        self._running: dict[asyncio.Task[None], ExternalEngine] = {}
        self._thread = ThreadPoolExecutor(1, "checksum")

    def start(
        self,
        program: Program,
        game_id: str | None = None,
        opponent: chess.engine.Opponent | None = None,
        on_failure: Callable[[str], None] = lambda cause: None,
    ) -> ExternalEngine:
        """The engine starts in the background. Close it when it is no longer wanted."""
        log = structlog.get_logger(engine=program.file.name, **{"game": game_id} if game_id else {})
        engine = self._kind(
            program, self._environment, self._checksum_of, log, opponent, on_failure
        )
        task = asyncio.create_task(engine.run())
        self._running[task] = engine
        task.add_done_callback(self._running.pop)
        return engine

    async def try_out(
        self,
        programs: Iterable[Program],
        test: Callable[[ExternalEngine, Declaration], Awaitable[None]] | None = None,
    ) -> dict[Program, Declaration]:
        """Start each in turn with its options. Raise `SetupError` if it fails, or fails `test`."""
        declarations = {}
        for program in programs:
            engine = self.start(program, opponent=TRIAL_OPPONENT)
            try:
                await engine.wait_until_ready()
                if engine.declaration is None:
                    raise CommandError("the bot has stopped before the engine was ready")
                declarations[program] = engine.declaration
                if test:
                    await test(engine, engine.declaration)
            except EngineFailedError:
                raise _error_for(engine) from None
            finally:
                engine.close()
        return declarations

    async def close(self) -> None:
        for engine in self._running.values():
            engine.close()
        if self._running:
            await asyncio.wait(self._running)
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _checksum_of(self, file: Path) -> str:
        return await asyncio.get_running_loop().run_in_executor(self._thread, _checksum, file)


def _error_for(engine: ExternalEngine) -> SetupError:
    """If the engine has exited, its failure already has the last line of its standard error."""
    said = engine.last_errors
    more = ["Its standard error ended:", *(f"  {line}" for line in said)] if len(said) > 1 else []
    return SetupError("\n".join([f"the engine {engine.program.file} {engine.failure}", *more]))


def _checksum(file: Path) -> str:
    """A program may be allowed to run and not to be read."""
    try:
        status = file.stat()
        return _digest(file, status.st_mtime_ns, status.st_size)
    except OSError:
        return "0" * CHECKSUM_DIGITS


@lru_cache
def _digest(file: Path, *version: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()[:CHECKSUM_DIGITS]
