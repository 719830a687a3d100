"""One HTTP connection, with the thread that blocks on it.

berserk blocks and cannot be interrupted. So its calls run in a thread, while the deadlines are the
event loop's, which ends a call by cutting the socket under it.
"""

import asyncio
import socket
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlsplit

import urllib3
from berserk.exceptions import ApiError, ResponseError
from urllib3.exceptions import NewConnectionError

from bot.client.errors import (
    RequestError,
    TokenError,
    UnavailableError,
    UnreachableError,
    error_for,
    quotable,
)
from bot.client.http import Http
from bot.client.session import Session

T = TypeVar("T")

_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


@dataclass(frozen=True)
class Server:
    origin: str
    token: str = field(default="", repr=False)


@dataclass
class Request:
    """`send` runs in a connection's thread. The other fields are for the log."""

    send: Callable[[Http], Any]
    game_id: str | None = None
    hides_path: bool = False
    method: str | None = field(default=None, init=False)
    path: str | None = field(default=None, init=False)

    def note_sending(self, method: str, url: str) -> None:
        self.method, self.path = method, None if self.hides_path else urlsplit(url).path

    @property
    def log_context(self) -> dict[str, str]:
        return {"game": self.game_id} if self.game_id else {}


class _SocketHandle:
    """Holds the current socket, and must refer to nothing else.

    A global finalizer of urllib3 keeps this object, so a reference from here to the session would
    keep every connection in memory for ever.
    """

    def __init__(self) -> None:
        self._socket: Any = None
        self.may_connect = True

    def attach(self, sock: Any) -> None:
        self._socket = sock
        if not self.may_connect:
            raise ConnectionAbortedError("the request was cancelled")

    def cut(self) -> None:
        """Any thread may call this. Unsent data is dropped, so that it cannot arrive late."""
        self.may_connect = False
        if isinstance(self._socket, socket.socket):
            with suppress(OSError):
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE)
                # A TLS socket's own method would drop the encryption under a writing thread.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()


class Connection:
    """Carries one request at a time. Its futures fail with `RequestError` or `TokenError`."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._thread = ThreadPoolExecutor(1, "http")
        self._handle = _SocketHandle()
        self._session = Session(server.origin, server.token, self._handle.attach)
        self._http = Http(self._session, server.origin)

    def call(self, request: Request) -> asyncio.Future[Any]:
        self._session.on_request = request.note_sending
        return self._in_thread(lambda: request.send(self._http))

    def read_stream(self) -> asyncio.Future[bytes]:
        return self._in_thread(self._http.read_stream)

    def allow_connecting(self, allowed: bool) -> None:
        """A request that is cancelled while it still connects must not go out afterwards."""
        self._handle.may_connect = allowed

    def close(self) -> None:
        """Close the connection without blocking."""
        self._handle.cut()
        self._thread.submit(self._release)
        self._thread.shutdown(wait=False)

    def _release(self) -> None:
        if self._http.stream is not None:
            self._http.stream.close()
        self._session.close()
        self._handle.close()

    def _in_thread(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(
            self._thread, self._translate_errors, work
        )

    def _translate_errors(self, work: Callable[[], T]) -> T:
        failure: RequestError | TokenError
        origin, token = self._server.origin, self._server.token
        try:
            return work()
        except ResponseError as error:
            failure = error_for(error.status_code, error.cause, origin, token)
        except (
            ApiError,
            OSError,
            ValueError,
            RecursionError,
            urllib3.exceptions.HTTPError,
        ) as error:
            *wrappers, cause = _chain(error)
            never_connected = any(isinstance(wrapper, NewConnectionError) for wrapper in wrappers)
            kind = UnreachableError if never_connected else UnavailableError
            failure = kind(quotable(f"{type(cause).__name__}: {cause}", token))
        # berserk's methods raise these for JSON of another shape, or a date out of range.
        except (ArithmeticError, LookupError, TypeError):
            failure = UnavailableError("the answer is not in Lichess's form")
        raise failure


def _chain(error: BaseException) -> list[BaseException]:
    """List an error and its causes. The last has the one line that an operator needs."""
    inner = error.__cause__ or error.__context__
    return [error, *(_chain(inner) if inner else [])]
