"""Keeps a standard error that is closed, full or slow from holding up the process."""

import atexit
import io
import os
import select
import stat
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

DESCRIPTOR = 2
MOST_QUEUED_BYTES = 1 << 20
HAND_OVER_S = 0.005
LONGEST_DRAIN_S = 2.0


def open_closed_streams() -> None:
    """Open /dev/null for a closed stream, or a socket would get its number and its text."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        try:
            os.fstat(descriptor)
        except OSError:
            # A new descriptor gets the lowest free number, which is this one.
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)
            mode = "w" if descriptor else "r"
            setattr(sys, name, os.fdopen(descriptor, mode, errors="replace", closefd=False))


def queue_writes(describe_loss: Callable[[int], str]) -> None:
    """From now on `sys.stderr` never blocks, whoever writes to it: the log, a warning or Python.

    `describe_loss` gives the line that stands in for a number of dropped ones.
    """
    encoding = sys.stderr.encoding
    if sys.stderr is sys.__stderr__:
        queued = _QueuedWriter(describe_loss)
        sys.stderr = io.TextIOWrapper(queued, encoding, "backslashreplace", line_buffering=True)
        atexit.register(drain)


def drain() -> None:
    """Give the reader a last chance to take what is queued."""
    if isinstance(queued := getattr(sys.stderr, "buffer", None), _QueuedWriter):
        queued.wait_until_written(LONGEST_DRAIN_S)


def open_nonblocking() -> int:
    """Return a descriptor for `faulthandler`, which cannot use the queue. It may lose text."""
    if stat.S_ISREG(os.fstat(DESCRIPTOR).st_mode):
        return os.dup(DESCRIPTOR)
    try:
        # On a mere duplicate, the flag would also reach the other programs that share the pipe.
        return os.open(f"/proc/self/fd/{DESCRIPTOR}", os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
    except OSError:
        return os.open(os.devnull, os.O_WRONLY)


class _QueuedWriter(io.RawIOBase):
    """A thread does the writing. If it falls too far behind, the oldest lines are dropped."""

    name = "<stderr>"

    def __init__(self, describe_loss: Callable[[int], str]) -> None:
        self._describe_loss = describe_loss
        self._changed = threading.Condition()
        self._queue: deque[bytes] = deque()
        self._queued_bytes = 0
        self._dropped_lines = 0
        self._is_idle = True
        threading.Thread(target=self._write_queued, name="log", daemon=True).start()

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return DESCRIPTOR

    def isatty(self) -> bool:
        return os.isatty(DESCRIPTOR)

    def write(self, buffer: "ReadableBuffer") -> int:
        text = bytes(buffer)
        with self._changed:
            while self._queue and self._queued_bytes + len(text) > MOST_QUEUED_BYTES:
                oldest = self._take()
                self._dropped_lines += oldest.count(b"\n")
            self._queue.append(text)
            self._queued_bytes += len(text)
            was_idle, self._is_idle = self._is_idle, False
            self._changed.notify_all()
        # While the reader keeps up, a line is out before a crash or a hang can follow it.
        if was_idle and not sys.is_finalizing():
            self.wait_until_written(HAND_OVER_S)
        return len(text)

    def wait_until_written(self, timeout_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._is_idle, timeout_s)

    def _take(self) -> bytes:
        self._queued_bytes -= len(self._queue[0])
        return self._queue.popleft()

    def _write_queued(self) -> None:
        lost = 0
        while True:
            with self._changed:
                self._is_idle = not self._queue
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._queue)
                text = self._take()
                lost, self._dropped_lines = lost + self._dropped_lines, 0
            try:
                if lost:
                    _write_all(f"{self._describe_loss(lost)}\n".encode())
                    lost = 0
                _write_all(text)
            # The reader has gone, or the disk is full.
            except OSError:
                lost += text.count(b"\n")


def _write_all(text: bytes) -> None:
    while text:
        try:
            text = text[os.write(DESCRIPTOR, text) :]
        # Another program that shares the descriptor can make it non-blocking.
        except BlockingIOError:
            select.select([], [DESCRIPTOR], [])
