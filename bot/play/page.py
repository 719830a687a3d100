"""The requests of the Play page."""

from typing import Literal

from aiohttp import web
from pydantic import TypeAdapter

from bot.play.human_player import PERSON, HumanPlayer
from bot.play.new_game import NewGame
from bot.play.session import PlaySession
from bot.sandbox import RefusalError
from bot.web.page_socket import PageRequest, PageSocket, Updates
from bot.web.pages import Page, pgn_download
from engine import InputError


class InGame(PageRequest):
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


class PlaySocket(PageSocket[NewGame | Move | Say | Act]):
    requests = TypeAdapter(NewGame | Move | Say | Act)

    def __init__(self, session: PlaySession) -> None:
        super().__init__()
        self._session = session

    def subscriptions(self) -> dict[str, Updates]:
        return {"session": self._session.updates()}

    async def answer(self, request: NewGame | Move | Say | Act) -> None:
        if isinstance(request, NewGame):
            self._session.start(request)
            return
        if not (human := self._session.human) or human.game.id != request.game:
            raise InputError("that game is over")
        try:
            self._act(human, request)
        except RefusalError as refusal:
            raise InputError(str(refusal)) from None

    def _act(self, human: HumanPlayer, request: Move | Say | Act) -> None:
        match request:
            case Move():
                human.move(request.uci, request.after_plies)
            case Say():
                human.say(request.text)
            case Act(ask="draw"):
                human.offer_draw()
            case Act(ask="decline_draw"):
                human.game.answer_draw(PERSON, yes=False)
            case Act(ask="takeback"):
                human.ask_takeback()
            case Act(ask="resign"):
                human.game.resign(PERSON)
            case Act(ask="rematch"):
                self._session.rematch(human.game)


def play_page(session: PlaySession) -> Page:
    """The page must be served on the sandbox's own loop."""

    async def download(_: web.Request) -> web.Response:
        if not session.human:
            raise web.HTTPNotFound(text="There has been no game yet.")
        return pgn_download(session.human.sheet.pgn(), session.human.game.id)

    return Page("play", lambda: PlaySocket(session), [web.get("/play/game.pgn", download)])
