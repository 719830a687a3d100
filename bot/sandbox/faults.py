"""What the network and the server can be made to do wrong."""

import asyncio
import socket
import struct
from collections import defaultdict, deque
from collections.abc import Callable
from enum import Enum, auto

from aiohttp import web


class Fault(Enum):
    """A fault of one request. With a LOST_ fault it takes effect, and only the answer fails."""

    HTML_502 = auto()
    EMPTY_503 = auto()
    # These three are a proxy's refusals.
    HTML_400 = auto()
    HTML_401 = auto()
    HTML_404 = auto()
    RATE_LIMIT = auto()
    NOT_JSON = auto()  # a captive portal's 200
    RESET = auto()
    HANG = auto()
    LOST_502 = auto()
    LOST_RESET = auto()
    LOST_HANG = auto()

    @property
    def takes_effect(self) -> bool:
        return self.name.startswith("LOST_")


class Break(Enum):
    """A way in which an open stream can end."""

    CLOSE = auto()
    RESET = auto()
    HALF_CLOSE = auto()
    SILENCE = auto()


class Faults:
    """Routes go by the names of their handlers in `routes`."""

    def __init__(self) -> None:
        self._planned: defaultdict[str, deque[Fault]] = defaultdict(deque)
        self.round_trip_s = 0.0
        # This is asked about each request for which nothing is planned.
        self.otherwise: Callable[[str], Fault | None] = lambda route: None

    def plan(self, route: str, fault: Fault, times: int = 1) -> None:
        self._planned[route].extend([fault] * times)

    def clear(self) -> None:
        self._planned.clear()

    def take(self, route: str) -> Fault | None:
        planned = self._planned[route]
        return planned.popleft() if planned else self.otherwise(route)


async def answer_with(fault: Fault, request: web.Request) -> web.Response:
    match fault:
        case Fault.HTML_502 | Fault.LOST_502:
            return web.Response(status=502, text="<h1>Bad Gateway</h1>", content_type="text/html")
        case Fault.EMPTY_503:
            return web.Response(status=503)
        case Fault.HTML_400 | Fault.HTML_401 | Fault.HTML_404:
            status = int(fault.name.removeprefix("HTML_"))
            return web.Response(status=status, text="<h1>nginx</h1>", content_type="text/html")
        case Fault.RATE_LIMIT:
            return web.json_response({"error": "Too many requests. Try again later."}, status=429)
        case Fault.NOT_JSON:
            return web.Response(text="<h1>Please log in</h1>", content_type="text/html")
        case Fault.RESET | Fault.LOST_RESET:
            reset(request.transport)
    return await hang()


def reset(transport: asyncio.Transport | None) -> None:
    if transport and not transport.is_closing():
        at_once = struct.pack("ii", 1, 0)
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, at_once)
        transport.abort()


async def hang() -> web.Response:
    """Wait until the connection is gone, which cancels the handler."""
    return await asyncio.Future[web.Response]()
