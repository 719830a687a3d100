"""Tells when a loop's worker threads can do nothing more without time passing."""

import select
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock


def _is_readable(descriptor: int, timeout_ms: int | None) -> bool:
    poller = select.poll()
    poller.register(descriptor, select.POLLIN)
    return bool(poller.poll(timeout_ms))


class Workers:
    """Counts the jobs that are running, and those that wait for a socket with nothing to read.

    No real time is involved, so a slow machine makes a simulation slower but not different.
    """

    def __init__(self, on_waiting: Callable[[], None]) -> None:
        self._on_waiting = on_waiting
        self._lock = threading.Lock()
        self._jobs = 0
        self._waiting: set[int] = set()
        self._local = threading.local()

    def count(self, change: int) -> None:
        with self._lock:
            self._jobs += change

    def enlist_this_thread(self) -> None:
        self._local.is_worker = True

    def are_idle(self) -> bool:
        with self._lock:
            all_wait = len(self._waiting) == self._jobs
            return all_wait and not any(_is_readable(waited, 0) for waited in self._waiting)

    @contextmanager
    def watching_sockets(self) -> Iterator[None]:
        """Every read of `http.client` goes through this one method."""
        read = socket.SocketIO.readinto

        def wait_then_read(file: socket.SocketIO, buffer: Any) -> int | None:
            if getattr(self._local, "is_worker", False):
                self._wait_for(file.fileno())
            return read(file, buffer)

        with mock.patch.object(socket.SocketIO, "readinto", wait_then_read):
            yield

    def _wait_for(self, descriptor: int) -> None:
        """The bytes stay unread until the job counts as working again, so none go unseen."""
        with self._lock:
            self._waiting.add(descriptor)
        self._on_waiting()
        _is_readable(descriptor, None)
        with self._lock:
            self._waiting.remove(descriptor)
