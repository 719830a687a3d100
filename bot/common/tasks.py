"""Background tasks that can neither outlive their owner nor fail unseen."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Scope:
    """Like `asyncio.TaskGroup`, but it cancels what is left and does not wrap the first error."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()
        self._failure: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    async def run(self, main: Coroutine[Any, Any, T]) -> T:
        """Await `main`, or the first error of any task. Then end them all."""
        task = self.spawn(main)
        endings: list[asyncio.Future[Any]] = [task, self._failure]
        try:
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            if self._failure.done():
                raise self._failure.result()
            return task.result()
        finally:
            await self._cancel_all()

    async def _cancel_all(self) -> None:
        while self._tasks:
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks)

    def _reap(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not self._failure.done():
            self._failure.set_result(error)


async def give_up_after(seconds: float | None, work: Awaitable[object]) -> None:
    """Await `work`, but cancel it and return once `seconds` have passed."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work


async def wait_at_most(seconds: float, event: asyncio.Event) -> bool:
    """Return whether `event` is set within `seconds`."""
    await give_up_after(seconds, event.wait())
    return event.is_set()


async def until_set(event: asyncio.Event, work: Coroutine[Any, Any, object]) -> None:
    """Do `work`, unless or until `event` is set."""
    scope = Scope()
    task = scope.spawn(work)
    scope.spawn(event.wait()).add_done_callback(lambda _: task.cancel())
    await scope.run(asyncio.wait([task]))


class KeyedTask(Generic[T]):
    """Runs one task for a value. Setting an equal value does nothing; another restarts it."""

    def __init__(self, scope: Scope, perform: Callable[[T], Coroutine[Any, Any, None]]) -> None:
        self._scope = scope
        self._perform = perform
        self._value: T | None = None
        self._task: asyncio.Task[None] | None = None

    def set(self, value: T | None) -> None:
        if value == self._value:
            return
        if self._task:
            self._task.cancel()
        self._value = value
        self._task = None if value is None else self._scope.spawn(self._perform(value))
