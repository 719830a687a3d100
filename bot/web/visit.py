"""One open page, and its WebSocket.

The page asks `{"id", "ask", ...}`, and gets `{"id", "answer"}` or `{"id", "refusal"}`, one question
at a time. What it did not ask for comes as `{"topic", "news"}`.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any, Generic, TypeVar

from aiohttp import WSCloseCode, WSMsgType, web
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from bot.tasks import Scope
from engine import InputError

MAX_MESSAGE_BYTES = 2**21
# A browser shows no pings to its script, which must notice a connection that has gone silent.
PULSE_S = 2.0
PING_S = 60.0

Json = dict[str, Any]
News = AsyncGenerator[Json, None]


class Question(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    id: int


Q = TypeVar("Q", bound=Question)


class Visit(ABC, Generic[Q]):
    questions: TypeAdapter[Q]

    def __init__(self) -> None:
        self._socket = web.WebSocketResponse(
            heartbeat=PING_S, max_msg_size=MAX_MESSAGE_BYTES, compress=False
        )
        self._scope = Scope()
        self._followed: dict[str, asyncio.Task[None]] = {}

    def standing_news(self) -> dict[str, News]:
        """By topic, what the page follows for as long as it is open."""
        return {}

    @abstractmethod
    async def answer(self, question: Q) -> Json | None:
        """The text of an `InputError` is shown to the visitor."""

    def follow(self, topic: str, news: News) -> None:
        self.drop(topic)
        self._followed[topic] = self._scope.spawn(self._relay(topic, news))

    def drop(self, topic: str) -> None:
        if task := self._followed.pop(topic, None):
            task.cancel()

    async def tell(self, topic: str, news: Json) -> None:
        await self._socket.send_json({"topic": topic, "news": news})

    async def serve(self, request: web.Request) -> web.WebSocketResponse:
        await self._socket.prepare(request)
        for topic, news in {"pulse": _pulse(), **self.standing_news()}.items():
            self.follow(topic, news)
        with suppress(ConnectionError):
            await self._scope.run(self._listen())
        return self._socket

    async def _listen(self) -> None:
        async for message in self._socket:
            if message.type is not WSMsgType.TEXT:
                break
            try:
                question = self.questions.validate_json(message.data)
            except ValidationError:
                break
            await self._socket.send_json({"id": question.id} | await self._reply(question))
        await self._socket.close(code=WSCloseCode.UNSUPPORTED_DATA)

    async def _reply(self, question: Q) -> Json:
        try:
            return {"answer": await self.answer(question)}
        except InputError as error:
            return {"refusal": str(error)}
        except TimeoutError:
            return {"refusal": "the bot does not answer"}

    async def _relay(self, topic: str, news: News) -> None:
        async with aclosing(news):
            async for item in news:
                await self.tell(topic, item)


async def _pulse() -> News:
    while True:
        yield {}
        await asyncio.sleep(PULSE_S)
