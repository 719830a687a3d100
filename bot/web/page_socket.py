"""The WebSocket of one open page.

The page sends one request at a time, as `{"id", "ask", ...}`, and gets `{"id", "answer"}` or
`{"id", "refusal"}`. An update on a topic that it subscribes to comes as `{"topic", "update"}`.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any, Generic, TypeVar

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from bot.common.tasks import Scope
from engine import InputError

MAX_MESSAGE_BYTES = 2**21
# A browser shows no pings to its script, which must notice a connection that has gone silent.
PULSE_S = 2.0
PING_S = 60.0

Json = dict[str, Any]
Updates = AsyncGenerator[Json, None]


class PageRequest(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: int


R = TypeVar("R", bound=PageRequest)


class PageSocket(ABC, Generic[R]):
    requests: TypeAdapter[R]

    def __init__(self) -> None:
        self._socket = web.WebSocketResponse(
            heartbeat=PING_S, max_msg_size=MAX_MESSAGE_BYTES, compress=False
        )
        self._scope = Scope()
        self._subscribed: dict[str, asyncio.Task[None]] = {}

    def subscriptions(self) -> dict[str, Updates]:
        """Return, by topic, the updates that the page gets for as long as it is open."""
        return {}

    @abstractmethod
    async def answer(self, request: R) -> Json | None:
        """The text of an `InputError` is shown on the page."""

    def subscribe(self, topic: str, updates: Updates) -> None:
        self.unsubscribe(topic)
        self._subscribed[topic] = self._scope.spawn(self._relay(topic, updates))

    def unsubscribe(self, topic: str) -> None:
        if task := self._subscribed.pop(topic, None):
            task.cancel()

    async def publish(self, topic: str, update: Json) -> None:
        await self._socket.send_json({"topic": topic, "update": update})

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        await self._socket.prepare(request)
        for topic, updates in {"pulse": _pulse(), **self.subscriptions()}.items():
            self.subscribe(topic, updates)
        with suppress(ConnectionError):
            await self._scope.run(self._listen())
        return self._socket

    async def _listen(self) -> None:
        async for message in self._socket:
            if message.type is not WSMsgType.TEXT:
                break
            try:
                request = self.requests.validate_json(message.data)
            except ValidationError:
                break
            await self._socket.send_json({"id": request.id} | await self._reply(request))
        await self._socket.close(code=WSCloseCode.UNSUPPORTED_DATA)

    async def _reply(self, request: R) -> Json:
        try:
            return {"answer": await self.answer(request)}
        except InputError as error:
            return {"refusal": str(error)}
        except TimeoutError:
            return {"refusal": "the bot does not answer"}

    async def _relay(self, topic: str, updates: Updates) -> None:
        async with aclosing(updates):
            async for item in updates:
                await self.publish(topic, item)


async def _pulse() -> Updates:
    while True:
        yield {}
        await asyncio.sleep(PULSE_S)
