"""The Dashboard's requests, and the updates that it gets as the daemon runs."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import date
from typing import Literal, TypeVar

from aiohttp import web
from pydantic import Field, TypeAdapter

from bot.common.errors import CommandError
from bot.common.tasks import give_up_after
from bot.store.archive import Archive
from bot.web.daemon_link import DaemonLink
from bot.web.dashboard import history
from bot.web.dashboard.live import live_view
from bot.web.page_socket import Json, PageRequest, PageSocket, Updates
from bot.web.pages import Page, pgn_download
from engine import InputError

LIVE_S = 0.25
RECORDS_S = 1.0
# A page that has stopped reading holds up the exit for no longer than this.
GOODBYE_S = 5.0

T = TypeVar("T")
Query = Callable[[Archive], Json]


class SetMode(PageRequest):
    ask: Literal["pause", "resume", "drain"]


class Results(PageRequest):
    ask: Literal["results"]
    days: int = Field(ge=1, le=366)


class Games(PageRequest):
    ask: Literal["games"]
    opponent: str = ""
    since: float | None = None


class DashboardSocket(PageSocket[SetMode | Results | Games]):
    """A request for records subscribes the page, which gets them again whenever they change."""

    requests = TypeAdapter(SetMode | Results | Games)

    def __init__(self, link: DaemonLink, open_sockets: set["DashboardSocket"]) -> None:
        super().__init__()
        self._link = link
        self._open_sockets = open_sockets
        self._queries: dict[str, Query] = {}

    def subscriptions(self) -> dict[str, Updates]:
        return {"live": self._live()}

    async def answer(self, request: SetMode | Results | Games) -> None:
        match request:
            case SetMode():
                try:
                    await self._link.call(getattr(self._link.daemon, request.ask))
                except CommandError as error:
                    raise InputError(str(error)) from None
            case Results(days=days):
                self._watch("results", lambda archive: history.results(archive, time.time(), days))
            case Games(opponent=opponent, since=since):
                self._watch("games", lambda archive: history.games(archive, opponent, since))

    async def say_goodbye(self) -> None:
        """The page can ask nothing after the exit, so it gets the final records now."""
        queries = dict(self._queries)
        for topic in ("live", *queries):
            self.unsubscribe(topic)
        with suppress(ConnectionError, InputError):
            await self.publish("live", {"stage": "finished"})
            for topic, query in queries.items():
                await self.publish(topic, await _read(self._link, query))

    def _watch(self, topic: str, query: Query) -> None:
        self._queries[topic] = query
        self.subscribe(topic, self._records(query))

    async def _live(self) -> Updates:
        self._open_sockets.add(self)
        try:
            while True:
                yield await self._state()
                await asyncio.sleep(LIVE_S)
        finally:
            self._open_sockets.discard(self)

    async def _state(self) -> Json:
        daemon, site = self._link.daemon, self._link.daemon.config.url
        try:
            snapshot = await self._link.snapshot()
        except TimeoutError:
            return {"stage": "stuck"}
        if snapshot:
            return live_view(snapshot, site)
        return {"stage": "login", "mode": daemon.mode, "site": site, "cause": daemon.login_failure}

    async def _records(self, query: Query) -> Updates:
        """The query can take a while, so it is run only when its answer may have changed."""
        told: object = None
        while True:
            try:
                state: object = (date.today(), await _read(self._link, Archive.revision))
                if state != told:
                    yield await _read(self._link, query)
            except InputError as error:
                if (state := str(error)) != told:
                    yield {"refusal": state}
            told = state
            await asyncio.sleep(RECORDS_S)


class Dashboard:
    def __init__(self, link: DaemonLink) -> None:
        self._link = link
        self._sockets: set[DashboardSocket] = set()
        downloads = [web.get("/games/{id:[A-Za-z0-9_-]+}.pgn", self._download)]
        self.page = Page("dashboard", lambda: DashboardSocket(link, self._sockets), downloads)

    async def say_goodbye(self) -> None:
        """Call this before the server stops, so that a page can tell a drain from a crash."""
        if self._link.daemon.has_finished:
            await give_up_after(
                GOODBYE_S, asyncio.gather(*(socket.say_goodbye() for socket in self._sockets))
            )

    async def _download(self, request: web.Request) -> web.Response:
        link, game_id = self._link, request.match_info["id"]
        site = link.daemon.config.url
        with suppress(InputError):
            if text := await _read(link, lambda archive: history.pgn_of(archive, game_id, site)):
                return pgn_download(text, game_id)
        raise web.HTTPNotFound(text="There is no record of that game.")


async def _read(link: DaemonLink, query: Callable[[Archive], T]) -> T:
    if not (folder := link.daemon.folder):
        raise InputError("the records are shown once the bot has logged in")

    def read() -> T:
        with closing(Archive(folder)) as archive:
            return query(archive)

    try:
        return await asyncio.to_thread(read)
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"the records cannot be read: {error}") from None
