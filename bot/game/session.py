"""One visit to a game: from opening its stream until it ends or can be left."""

import asyncio
from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol

import structlog

from bot.client import RejectedError
from bot.events import Challenge, ChatLine, GameSummary
from bot.game.closing import close_game
from bot.game.context import GameContext
from bot.game.controller import Controller
from bot.game.conversation import Conversation
from bot.game.feed import GameFeed
from bot.game.narration import log_start
from bot.game.state import Game
from bot.policy.duties import OPENING_PLIES, holds_slot
from bot.snapshot import GameView
from bot.tasks import Scope
from bot.thinking import Thinker

# `gameFinish` can overtake the last state on the game's own stream, which has the last move.
LAST_STATE_WAIT_S = 1.0
LAST_LOOK_S = 4.0
# Long enough to notice a dead stream and open another.
CUT_OFF_AFTER_S = 30.0


class Parting(Enum):
    FINISHED = auto()
    PARKED = auto()  # a correspondence game that waits for the opponent
    UNREACHABLE = auto()  # It seems to be over, and its stream cannot be had for the record.
    REFUSED = auto()  # The Bot API cannot play it.
    VANISHED = auto()  # The server no longer knows it.


class Venue(Protocol):
    """The daemon, as a game sees it."""

    def on_change(self) -> None: ...

    def on_arrival(self, game: Game) -> None: ...

    def queue(self) -> Sequence[Challenge]: ...


class GameSession:
    def __init__(
        self, game_id: str, is_correspondence: bool, context: GameContext, venue: Venue
    ) -> None:
        self.id = game_id
        self._seems_correspondence = is_correspondence
        self._context = context
        self._venue = venue
        self._log = structlog.get_logger(game=game_id)
        self.scope = Scope()
        self.feed = GameFeed(game_id, context, self.on_news, self._on_chat)
        self.thinker = Thinker(game_id, context.workshop, context.clock)
        self._controller: Controller | None = None
        self._conversation: Conversation | None = None
        loop = asyncio.get_running_loop()
        self._finish_event: asyncio.Future[GameSummary] = loop.create_future()
        self._parting: asyncio.Future[Parting] = loop.create_future()

    @property
    def is_correspondence(self) -> bool:
        return not self.feed.game.has_clock if self.feed.game else self._seems_correspondence

    @property
    def is_leaving(self) -> bool:
        return self._parting.done() or self._finish_event.done()

    @property
    def is_over(self) -> bool:
        return self._finish_event.done() or bool(self.feed.game and self.feed.game.is_over)

    @property
    def holds_slot(self) -> bool:
        if self.is_leaving or self.is_correspondence:
            return False
        return self.feed.game is None or holds_slot(self.feed.game.situation())

    @property
    def is_cut_off(self) -> bool:
        """Whether we have long been unable to hear of the game, or to get a move through."""
        undelivered_s = self._controller.undelivered_for_s if self._controller else 0
        return not self.is_over and max(self.feed.silent_for_s, undelivered_s) > CUT_OFF_AFTER_S

    async def run(self) -> Parting:
        try:
            parting = await self.scope.run(self._stay())
        finally:
            self.thinker.rest()
        if parting is not Parting.FINISHED:
            return parting
        if not (self.feed.game and self._conversation):
            return Parting.UNREACHABLE
        goodbye = self._conversation.say_goodbye()
        await asyncio.gather(close_game(self.feed.game, self._finish_event, self._context), goodbye)
        return parting

    def on_news(self, game: Game) -> None:
        controller = self._controller or self._arrive(game)
        if self._finish_event.done():
            controller.retire()
        controller.reconsider()
        if game.is_over:
            self.leave(Parting.FINISHED)
        self._venue.on_change()

    def finish(self, event: GameSummary) -> None:
        """The event stream says that the game is over."""
        if self._finish_event.done():
            return
        self._finish_event.set_result(event)
        if self._controller:
            self._controller.retire()
        loop = asyncio.get_running_loop()
        loop.call_later(LAST_STATE_WAIT_S, self.feed.reopen)
        loop.call_later(LAST_STATE_WAIT_S + LAST_LOOK_S, self.leave, Parting.FINISHED)

    def park(self) -> None:
        self.leave(Parting.PARKED)

    def leave(self, parting: Parting) -> None:
        if not self._parting.done():
            self._parting.set_result(parting)

    def view(self) -> GameView | None:
        if (game := self.feed.game) is None:
            return None
        now = self._context.clock.now()
        return GameView(
            id=self.id,
            color=game.color,
            opponent=game.opponent,
            setup=game.setup,
            level=self._context.level_in(game.id),
            ply=len(game.moves),
            fen=game.board.fen(),
            last_move=game.moves[-1] if game.moves else None,
            our_ms=round(game.remaining_ms(game.color, now)),
            their_ms=round(game.remaining_ms(not game.color, now)),
            search=self.thinker.latest,
            connected=self.feed.is_connected,
        )

    async def _stay(self) -> Parting:
        following = self.scope.spawn(self._follow())
        # The server closes a finished game's stream, which must not be opened again.
        self._parting.add_done_callback(lambda _: following.cancel())
        return await self._parting

    async def _follow(self) -> None:
        try:
            await self.feed.follow()
        except RejectedError as error:
            self._log.warning("the server will not give this game", error=str(error))
            self.leave(Parting.VANISHED if error.is_gone else Parting.REFUSED)

    def _arrive(self, game: Game) -> Controller:
        self._controller = Controller(game, self, self._context)
        self._conversation = Conversation(game, self.thinker, self._venue.queue, self._context)
        self._venue.on_arrival(game)
        if not game.is_over and (game.has_clock or game.our_turn or not game.clock_runs):
            log_start(game)
            we_have_moved = len(game.moves) >= (OPENING_PLIES if game.our_turn else 1)
            if not we_have_moved:
                self.scope.spawn(self._conversation.say_hello())
        return self._controller

    def _on_chat(self, line: ChatLine) -> None:
        if self.feed.game and self._conversation and (reply := self._conversation.hear(line)):
            for text in reply:
                self.scope.spawn(self._conversation.say(line.room, text))
            self.on_news(self.feed.game)
