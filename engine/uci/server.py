"""Speaks UCI on standard input and output."""

import os
import sys
import threading
from collections.abc import Iterator
from typing import BinaryIO

from engine.uci.session import Session

# Room for the longest possible game's moves.
MAX_LINE_BYTES = 1 << 17

_output_lock = threading.Lock()


def say(text: str) -> None:
    with _output_lock:
        try:
            sys.stdout.buffer.write(text.encode("ascii", "backslashreplace") + b"\n")
            sys.stdout.buffer.flush()
        except BrokenPipeError:
            # The GUI has gone. Exit at once, since the other thread may be deep in a search.
            os._exit(0)


def read_lines(stream: BinaryIO) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is whole. Of an oversized one only the start is kept."""
    while line := stream.readline(MAX_LINE_BYTES):
        is_whole = len(line) < MAX_LINE_BYTES or line.endswith(b"\n")
        yield line.decode("utf-8-sig", errors="replace"), is_whole
        while not is_whole and line and not line.endswith(b"\n"):
            line = stream.readline(MAX_LINE_BYTES)


def serve(only_command: str = "") -> None:
    session = Session(say)
    try:
        for line, is_whole in (
            [(only_command, True)] if only_command else read_lines(sys.stdin.buffer)
        ):
            if not is_whole:
                session.refuse(line, f"ignored a line of more than {MAX_LINE_BYTES} bytes")
            elif not session.handle(line):
                break
        else:
            session.finish()
    except KeyboardInterrupt:
        pass
    session.quit()
