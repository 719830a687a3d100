"""Runs the coach's questions in threads of the worker, where they can be paused for a game."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future

import chess

from bot.analysis import questions
from engine import Engine, Limits, SearchControl, SearchResult

HASH_MB = 16


class PausableEngine(Engine):
    """A pause ends the search at once, and it starts again afterwards.

    It has the shipped network, whatever the bot plays by, since the coach's scale depends on that.
    """

    def __init__(self) -> None:
        super().__init__(HASH_MB)
        self._changed = threading.Condition()
        self._state = "running"
        self._control = SearchControl()

    def set_state(self, state: str) -> None:
        """`state` is "running", "paused" or "ended"."""
        with self._changed:
            self._state = state
            if state != "running":
                self._control.stop()
            self._changed.notify()

    def search(self, board: chess.Board, limits: Limits, **_: object) -> SearchResult:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._state != "paused")
                if self._state == "ended":
                    raise CancelledError
                control = self._control = SearchControl()
            result = super().search(board, limits, control=control)
            if not control.stop_requested:
                return result


class Job:
    def __init__(self, question: Callable[..., object], arguments: tuple[object, ...]) -> None:
        self.engine = PausableEngine()
        self.progress = 0.0
        self.outcome: Future[object] = Future()
        threading.Thread(target=self._run, args=(question, arguments), daemon=True).start()

    def _run(self, question: Callable[..., object], arguments: tuple[object, ...]) -> None:
        try:
            self.outcome.set_result(question(questions.Means(self.engine, self._note), *arguments))
        except Exception as error:
            self.outcome.set_exception(error)

    def _note(self, progress: float) -> None:
        self.progress = progress


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[int, Job] = {}

    def advance_job(
        self, number: int, question: str, arguments: tuple[object, ...]
    ) -> tuple[float, bool, object]:
        """Start or resume a job. Return its progress, whether it is done, and its result."""
        if number not in self._jobs:
            self._jobs[number] = Job(getattr(questions, question), arguments)
        job = self._jobs[number]
        job.engine.set_state("running")
        return (
            (1, True, job.outcome.result()) if job.outcome.done() else (job.progress, False, None)
        )

    def pause_job(self, number: int) -> None:
        if job := self._jobs.get(number):
            job.engine.set_state("paused")

    def end_job(self, number: int) -> None:
        if job := self._jobs.pop(number, None):
            job.engine.set_state("ended")
