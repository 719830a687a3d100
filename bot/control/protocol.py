"""The control socket: a Unix socket in the account's folder, which only its owner may open.

A connection carries one command and its reply, each a line of JSON. docs/bot.md gives the format.
"""

import json
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bot.common.errors import CommandError, SetupError

VERSION = 1
SOCKET_NAME = "control"
# Some systems refuse a longer address for a Unix socket.
LONGEST_ADDRESS = 100


def listen(folder: Path) -> socket.socket:
    """The caller must hold the folder's lock, since any socket that is there gets replaced."""
    path = folder / SOCKET_NAME
    with ExitStack() as on_failure, short_address(folder) as address:
        listener = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        path.unlink(missing_ok=True)
        listener.bind(address)
        # Nobody can connect before `listen`, so the mode is set in time.
        path.chmod(0o600)
        listener.listen()
        on_failure.pop_all()
    return listener


def is_listening(folder: Path) -> bool:
    try:
        _connect(folder, timeout_s=1).close()
    except (FileNotFoundError, ConnectionRefusedError):
        return False
    except OSError:
        pass  # It is there, but not ours or not well, which `ask` will say.
    return True


def ask(folder: Path, command: Mapping[str, object], timeout_s: float) -> Any:
    """Return the reply, or raise the `SetupError` or `CommandError` that the daemon met."""
    try:
        with _connect(folder, timeout_s) as connection, connection.makefile("rb") as replies:
            connection.sendall(as_line({"version": VERSION, **command}))
            answer = json.loads(replies.readline())
    except PermissionError:
        raise CommandError("only the user who runs the bot may operate it") from None
    except TimeoutError:
        raise CommandError(f"the bot did not answer in {timeout_s:g} s") from None
    except (OSError, ValueError):
        raise CommandError("the bot stopped before it answered") from None
    if "error" in answer:
        raise (SetupError if answer["is_mistake"] else CommandError)(answer["error"])
    return answer["reply"]


def as_line(message: Mapping[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"


def _connect(folder: Path, timeout_s: float) -> socket.socket:
    with ExitStack() as on_failure, short_address(folder) as address:
        connection = on_failure.enter_context(socket.socket(socket.AF_UNIX))
        connection.settimeout(timeout_s)
        connection.connect(address)
        on_failure.pop_all()
    return connection


@contextmanager
def short_address(folder: Path) -> Iterator[str]:
    """A socket whose path is too long is reached through a temporary link."""
    if len(os.fsencode(folder / SOCKET_NAME)) <= LONGEST_ADDRESS:
        yield str(folder / SOCKET_NAME)
        return
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as nearby:
        (link := Path(nearby, "to")).symlink_to(folder.absolute())
        yield str(link / SOCKET_NAME)
