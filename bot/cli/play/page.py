"""What the Play page asks."""

from typing import Literal

from aiohttp import web
from pydantic import TypeAdapter

from bot.cli.play.seat import PERSON, Seat
from bot.cli.play.table import Table
from bot.cli.play.wishes import Wish
from bot.sandbox import RefusalError
from bot.web.pages import Page, pgn_download
from bot.web.visit import News, Question, Visit
from engine import InputError


class InGame(Question):
    """A page that has fallen behind must not act on a game that it has not seen."""

    game: str


class Move(InGame):
    ask: Literal["move"]
    uci: str
    after_plies: int


class Say(InGame):
    ask: Literal["say"]
    text: str


class Act(InGame):
    ask: Literal["draw", "decline_draw", "takeback", "resign", "rematch"]


class PlayVisit(Visit[Wish | Move | Say | Act]):
    questions = TypeAdapter(Wish | Move | Say | Act)

    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table

    def standing_news(self) -> dict[str, News]:
        return {"table": self._table.news()}

    async def answer(self, question: Wish | Move | Say | Act) -> None:
        if isinstance(question, Wish):
            self._table.start(question)
            return
        if not (seat := self._table.seat) or seat.game.id != question.game:
            raise InputError("that game is over")
        try:
            self._act(seat, question)
        except RefusalError as refusal:
            raise InputError(str(refusal)) from None

    def _act(self, seat: Seat, question: Move | Say | Act) -> None:
        match question:
            case Move():
                seat.move(question.uci, question.after_plies)
            case Say():
                seat.say(question.text)
            case Act(ask="draw"):
                seat.offer_draw()
            case Act(ask="decline_draw"):
                seat.game.answer_draw(PERSON, yes=False)
            case Act(ask="takeback"):
                seat.ask_takeback()
            case Act(ask="resign"):
                seat.game.resign(PERSON)
            case Act(ask="rematch"):
                self._table.rematch(seat.game)


def play_page(table: Table) -> Page:
    """It must be served on the sandbox's own loop."""

    async def download(_: web.Request) -> web.Response:
        if not table.seat:
            raise web.HTTPNotFound(text="There has been no game yet.")
        return pgn_download(table.seat.sheet.pgn(), table.seat.game.id)

    return Page("play", lambda: PlayVisit(table), [web.get("/play/game.pgn", download)])
