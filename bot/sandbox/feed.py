"""One open NDJSON stream."""

import asyncio
import json
from collections import deque

from aiohttp import web

from bot.common.clock import Clock
from bot.common.tasks import wait_at_most
from bot.sandbox.faults import Break, hang, reset
from bot.sandbox.model import Json

KEEP_ALIVE_S = 7.0
QUEUED_ITEMS = 32


class Feed:
    def __init__(self, clock: Clock, delay_s: float, keep_alive_s: float = KEEP_ALIVE_S) -> None:
        self._keep_alive_s = keep_alive_s
        self._clock = clock
        self._delay_s = delay_s
        self._items: deque[tuple[float, bytes | Break]] = deque(maxlen=QUEUED_ITEMS)
        self._has_items = asyncio.Event()
        self._is_broken = False

    def send(self, event: Json) -> None:
        self.send_bytes(json.dumps(event).encode() + b"\n")

    def send_bytes(self, data: bytes) -> None:
        self._put(data)

    def interrupt(self, how: Break) -> None:
        """What was sent before still arrives. What is sent afterwards is lost."""
        self._put(how)
        self._is_broken = True

    async def serve(self, request: web.Request) -> web.StreamResponse:
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        response.enable_chunked_encoding()
        await asyncio.sleep(self._delay_s)
        try:
            await response.prepare(request)
            while isinstance(item := await self._next(), bytes):
                await response.write(item)
        except ConnectionError:
            return response
        if item is Break.CLOSE:
            return response
        if item is Break.RESET:
            reset(request.transport)
        elif item is Break.HALF_CLOSE and request.transport:
            request.transport.write_eof()
        return await hang()

    def _put(self, item: bytes | Break) -> None:
        if not self._is_broken:
            self._items.append((self._clock.now() + self._delay_s, item))
            self._has_items.set()

    async def _next(self) -> bytes | Break:
        if not self._items:
            self._has_items.clear()
            if not await wait_at_most(self._keep_alive_s, self._has_items):
                return b"\n"
        due_at, item = self._items.popleft()
        if self._delay_s:
            await self._clock.sleep_until(due_at)
        return item
