"""What the Dashboard asks, and what it is told as the daemon runs."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Literal, TypeVar

from aiohttp import web
from pydantic import Field, TypeAdapter

from bot.errors import CommandError
from bot.store.archive import Archive
from bot.web.dashboard import history
from bot.web.dashboard.live import live_view
from bot.web.link import DaemonLink
from bot.web.pages import Page, pgn_download
from bot.web.visit import Json, News, Question, Visit
from engine import InputError

LIVE_S = 0.25
RECORDS_S = 1.0

T = TypeVar("T")


class Order(Question):
    ask: Literal["pause", "resume", "drain"]


class Results(Question):
    ask: Literal["results"]
    days: int = Field(ge=1, le=366)


class Games(Question):
    ask: Literal["games"]
    opponent: str = ""
    before: float | None = None


class DashboardVisit(Visit[Order | Results | Games]):
    questions = TypeAdapter(Order | Results | Games)

    def __init__(self, link: DaemonLink) -> None:
        super().__init__()
        self._link = link

    def standing_news(self) -> dict[str, News]:
        return {"live": self._live(), "recorded": self._recorded()}

    async def answer(self, question: Order | Results | Games) -> Json | None:
        match question:
            case Order():
                try:
                    await self._link.call(getattr(self._link.daemon, question.ask))
                except CommandError as error:
                    raise InputError(str(error)) from None
                return None
            case Results(days=days):
                return await _read(self._link, lambda a: history.results(a, time.time(), days))
            case Games(opponent=opponent, before=before):
                return await _read(self._link, lambda a: history.games(a, opponent, before))

    async def _live(self) -> News:
        while True:
            try:
                snapshot = await self._link.snapshot()
            except TimeoutError:
                yield {"trouble": "the daemon is stuck"}
            else:
                site = self._link.daemon.config.url
                yield live_view(snapshot, site) if snapshot else {"trouble": "not logged in yet"}
            await asyncio.sleep(LIVE_S)

    async def _recorded(self) -> News:
        """Tells of each new record, and of the latest one at the start."""
        last = None
        while True:
            try:
                latest = await _read(self._link, history.latest_game)
            except InputError as error:
                latest = {"refusal": str(error)}
            if latest != last:
                yield (last := latest)
            await asyncio.sleep(RECORDS_S)


async def _read(link: DaemonLink, query: Callable[[Archive], T]) -> T:
    if not (folder := link.daemon.folder):
        raise InputError("the bot has not logged in yet")

    def read() -> T:
        with closing(Archive(folder)) as archive:
            return query(archive)

    try:
        return await asyncio.to_thread(read)
    except (sqlite3.Error, OSError) as error:
        raise InputError(f"the records cannot be read: {error}") from None


def dashboard_page(link: DaemonLink) -> Page:
    async def download(request: web.Request) -> web.Response:
        game_id, site = request.match_info["id"], link.daemon.config.url
        with suppress(InputError):
            if text := await _read(link, lambda archive: history.pgn_of(archive, game_id, site)):
                return pgn_download(text, game_id)
        raise web.HTTPNotFound(text="There is no record of that game.")

    downloads = [web.get("/games/{id:[A-Za-z0-9_-]+}.pgn", download)]
    return Page("dashboard", lambda: DashboardVisit(link), downloads)
