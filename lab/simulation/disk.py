"""A disk that can fill, and a crash that can fall at any step of recording a game."""

import asyncio
import resource
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from bot.store import pgn_files
from bot.store.games import GameStore

# The crash falls just before this function would have run.
_BEFORE: dict[str, tuple[object, str]] = {
    "before the record": (GameStore, "record"),
    "before the rating change": (GameStore, "add_rating_change"),
    "before the PGN": (pgn_files, "add_game"),
    "inside the PGN": (pgn_files, "add_game"),
    "after the PGN": (GameStore, "complete"),
}
RECORDING_STEPS = tuple(_BEFORE)


class Disk:
    """It limits the size of every file that this process writes, so the errors are real."""

    def __init__(self) -> None:
        self._usual = resource.getrlimit(resource.RLIMIT_FSIZE), sys.dont_write_bytecode
        self._room: int | None = None
        self._overrides: list[int | None] = []

    @property
    def is_limited(self) -> bool:
        return self._room is not None or any(size is not None for size in self._overrides)

    def limit_files_to(self, size: int | None) -> None:
        """Cut every write short at `size` bytes into its file. None lifts the limit."""
        self._room = size
        self._apply()

    @contextmanager
    def limited_to(self, size: int | None) -> Iterator[None]:
        """Apply this limit for the duration of the block, in place of any other."""
        depth = len(self._overrides)
        self._overrides.append(size)
        self._apply()
        try:
            yield
        finally:
            del self._overrides[depth:]
            self._apply()

    @contextmanager
    def failing_at(self, step: str) -> Iterator[asyncio.Event]:
        """Stop all writes from that step on, and set the event. The caller kills the daemon."""
        owner, name = _BEFORE[step]
        original: Callable[..., None] = getattr(owner, name)
        loop, reached = asyncio.get_running_loop(), asyncio.Event()

        def crashing(*arguments: Any) -> None:
            loop.call_soon_threadsafe(reached.set)
            try:
                if step == "inside the PGN":
                    _write_half(*arguments)
                    raise OSError("killed")
            finally:
                self._overrides.append(0)
                self._apply()
            original(*arguments)

        try:
            with mock.patch.object(owner, name, crashing):
                yield reached
        finally:
            self._overrides.clear()
            self._apply()

    def _apply(self) -> None:
        size = self._overrides[-1] if self._overrides else self._room
        (soft, hard), had_no_bytecode = self._usual
        # Python would keep a cut file of bytecode, and fail on it later.
        sys.dont_write_bytecode = had_no_bytecode or size is not None
        resource.setrlimit(resource.RLIMIT_FSIZE, (soft if size is None else size, hard))


def _write_half(path: Path, game_id: str, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(text[: len(text) // 2])
