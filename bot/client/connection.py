"""One HTTP connection, with the thread that blocks on it.

berserk blocks and cannot be interrupted. So its calls run in a thread, while the deadlines are the
event loop's, which ends a call by cutting the socket under it.
"""

import asyncio
import socket
import struct
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

import berserk
import requests
import urllib3
from berserk.exceptions import ApiError, ResponseError
from berserk.formats import FormatHandler
from urllib3.exceptions import NewConnectionError

from bot.client.errors import (
    RequestError,
    TokenError,
    UnavailableError,
    UnreachableError,
    error_for,
    quotable,
)
from bot.client.formats import UNREAD, Format, read_first_json_line
from bot.client.session import open_session

T = TypeVar("T")

# The socket's own limits, for the stretch before there is a socket to cut, and as a backstop.
_SOCKET_TIMEOUTS_S = (10, 60)
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


@dataclass(frozen=True)
class Server:
    origin: str
    token: str = field(default="", repr=False)


@dataclass(frozen=True)
class Request:
    method: Literal["GET", "POST"]
    path: str
    params: Mapping[str, str] | None = None
    form: Mapping[str, str] | None = None
    game_id: str | None = None  # for the log
    form_of_reply: Format = Format.JSON

    @property
    def log_context(self) -> dict[str, str]:
        return {"game": self.game_id} if self.game_id else {}


class _Wire:
    """The current socket. It refers to nothing else: urllib3 keeps it from a global finalizer, and
    a way back from here to the session would keep every connection in memory for ever.
    """

    def __init__(self) -> None:
        self._socket: Any = None
        self.may_connect = True

    def attach(self, sock: Any) -> None:
        self._socket = sock
        if not self.may_connect:
            raise ConnectionAbortedError("the request was cancelled")

    def cut(self) -> None:
        """From any thread. What the system has not yet sent is dropped, so it cannot come late."""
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
        self._wire = _Wire()
        self._session = open_session(server.origin, server.token, self._wire.attach)
        self._requestor = berserk.Requestor(self._session, server.origin, berserk.JSON)
        self._stream: requests.Response | None = None

    def call(self, request: Request) -> asyncio.Future[Any]:
        fmt = request.form_of_reply

        def call_it() -> Any:
            if fmt is not Format.FIRST_JSON_LINE:
                return self._send(request, fmt.value, stream=fmt is not Format.JSON)
            self._stream = self._send(request, UNREAD, stream=True)
            return read_first_json_line(self._stream)

        return self._in_thread(call_it)

    def open_stream(self, request: Request) -> asyncio.Future[None]:
        def open_it() -> None:
            self._stream = self._send(request, UNREAD, stream=True)

        return self._in_thread(open_it)

    def read(self) -> asyncio.Future[bytes]:
        """The stream's next bytes as soon as there are any, or none at its end."""
        assert self._stream is not None
        body = self._stream.raw
        return self._in_thread(lambda: body.read1(65536, decode_content=True) or b"")

    def allow_connecting(self, allowed: bool) -> None:
        """A request that is cancelled while it still connects must not go out afterwards."""
        self._wire.may_connect = allowed

    def close(self) -> None:
        """Never blocks."""
        self._wire.cut()
        self._thread.submit(self._release)
        self._thread.shutdown(wait=False)

    def _release(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._session.close()
        self._wire.close()

    def _send(self, request: Request, fmt: FormatHandler[Any], stream: bool) -> Any:
        return self._requestor.request(
            request.method,
            request.path,
            params=request.params,
            data=request.form,
            fmt=fmt,
            stream=stream,
            timeout=_SOCKET_TIMEOUTS_S,
            allow_redirects="Authorization" not in self._session.headers,
        )

    def _in_thread(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._thread, self._translating, work)

    def _translating(self, work: Callable[[], T]) -> T:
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
        raise failure


def _chain(error: BaseException) -> list[BaseException]:
    """Three libraries wrap the one line that an operator needs, which comes last here."""
    inner = error.__cause__ or error.__context__
    return [error, *(_chain(inner) if inner else [])]
