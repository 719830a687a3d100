"""The pages' use of the worker, which searches for them only on a core that no game needs."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

from bot.analysis.process import POLL_S, SharedWorker
from engine import InputError

WAITING_POLL_S = 0.5

Json = dict[str, Any]


@dataclass(eq=False)
class AnalysisClient:
    """There is one search for the lines, which goes to whichever page asked last."""

    worker: SharedWorker
    has_spare_core: Callable[[], Awaitable[bool]]

    def __post_init__(self) -> None:
        self._searching_for: object = None
        self._reviewing = asyncio.Lock()

    async def ask(self, method: str, *arguments: object) -> Json:
        """Call a method of `Worker` and return its result, or raise `InputError`."""
        answer: Json = await self.worker.ask(method, *arguments)
        return answer

    async def review(self, *arguments: object) -> AsyncGenerator[Json, None]:
        """Yield the progress of `page_review`, and at last its result. Pages take turns."""
        yield {"state": "reviewing", "progress": 0}
        try:
            async with self._reviewing:
                with closing(self.worker.job("page_review", *arguments)) as job:
                    while not job.is_done:
                        if await self.has_spare_core():
                            await job.advance()
                            yield {"state": "reviewing", "progress": job.progress}
                        else:
                            job.pause()
                            yield {"state": "waiting"}
                            await asyncio.sleep(WAITING_POLL_S)
        except InputError as error:
            yield {"state": "failed", "problem": str(error)}
        else:
            yield {"state": "done"} | job.result

    async def judge_last_move(self, fen: str, moves: str) -> Json:
        """This is brief and a person waits for it, so only the worker's priority holds it back."""
        with closing(self.worker.job("page_review", fen, moves, {}, 1)) as job:
            await job.finish()
        result: Json = job.result
        return result

    async def lines(self, fen: str, moves: str) -> AsyncGenerator[Json, None]:
        """Yield each new report until the state is neither "searching" nor "waiting"."""
        self._searching_for = ticket = object()
        last: Json = {"state": "new"}
        try:
            while last["state"] in ("new", "searching", "waiting"):
                report = await self._advance(ticket, last["state"] == "searching", fen, moves)
                if report != last:
                    yield report
                last = report
                await asyncio.sleep(POLL_S)
        finally:
            if self._searching_for is ticket:
                self._stop_search()

    async def _advance(self, ticket: object, is_running: bool, fen: str, moves: str) -> Json:
        has_core = await self.has_spare_core()
        if self._searching_for is not ticket:
            return {"state": "displaced"}
        if not has_core:
            self._stop_search()
            return {"state": "waiting"}
        with suppress(InputError):
            if is_running:
                return await self.ask("report_search")
            return await self.ask("start_search", fen, moves)
        return {"state": "failed"}

    def _stop_search(self) -> None:
        self.worker.tell("stop_search")
