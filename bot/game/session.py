"""One visit to a game: from opening its stream until it ends or can be left."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from enum import Enum, auto

import structlog

from bot.chat import Chat
from bot.client import RejectedError
from bot.events import GameSummary
from bot.game.context import GameContext
from bot.game.controller import Controller
from bot.game.feed import GameFeed
from bot.game.narration import log_end, log_start
from bot.game.state import Game
from bot.policy.duties import OPENING_PLIES, holds_slot, result_for
from bot.reports import GameEnded
from bot.snapshot import GameView
from bot.tasks import Scope
from bot.thinking import Thinker

# `gameFinish` can overtake the last state on the game's own stream, which has the last move.
LAST_STATE_WAIT_S = 1.0
GOODBYE_S = 5.0


class Parting(Enum):
    FINISHED = auto()
    PARKED = auto()  # a correspondence game that waits for the opponent
    REFUSED = auto()  # The Bot API cannot play it.
    VANISHED = auto()  # The server no longer knows it.


class GameSession:
    def __init__(
        self,
        game_id: str,
        is_correspondence: bool,
        context: GameContext,
        on_change: Callable[[], None],
    ) -> None:
        self.id = game_id
        self._seems_correspondence = is_correspondence
        self._context = context
        self._on_change = on_change
        self._log = structlog.get_logger(game=game_id)
        self.scope = Scope()
        self.feed = GameFeed(game_id, context, self.on_news)
        self.thinker = Thinker(game_id, context.workshop, context.clock)
        self._controller: Controller | None = None
        self._finish_event: GameSummary | None = None
        self._parting: asyncio.Future[Parting] = asyncio.get_running_loop().create_future()

    @property
    def is_correspondence(self) -> bool:
        return not self.feed.game.has_clock if self.feed.game else self._seems_correspondence

    @property
    def is_leaving(self) -> bool:
        return self._parting.done() or self._finish_event is not None

    @property
    def holds_slot(self) -> bool:
        if self.is_leaving or self.is_correspondence:
            return False
        return self.feed.game is None or holds_slot(self.feed.game.situation())

    async def run(self) -> Parting:
        try:
            parting = await self.scope.run(self._stay())
        finally:
            self.thinker.rest()
        if parting is Parting.FINISHED and self.feed.game:
            await self._wrap_up(self.feed.game)
        return parting

    def on_news(self, game: Game) -> None:
        if self._controller is None:
            self._controller = Controller(game, self, self._context)
            self._arrive(game)
        if self._finish_event:
            self._controller.retire()
        self._controller.reconsider()
        if game.is_over:
            self.leave(Parting.FINISHED)
        self._on_change()

    def finish(self, event: GameSummary) -> None:
        """The event stream says that the game is over."""
        self._finish_event = event
        if self._controller:
            self._controller.retire()
        asyncio.get_running_loop().call_later(LAST_STATE_WAIT_S, self.leave, Parting.FINISHED)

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

    def _arrive(self, game: Game) -> None:
        if game.is_over or not (game.has_clock or game.our_turn or len(game.moves) < OPENING_PLIES):
            return
        log_start(game)
        we_have_moved = len(game.moves) >= (OPENING_PLIES if game.our_turn else 1)
        if not we_have_moved:
            self.scope.spawn(self._chat(game).say_hello(self._context.config.greeting))

    async def _wrap_up(self, game: Game) -> None:
        last_word = game.state if game.is_over or not self._finish_event else self._finish_event
        result = result_for(game.color, last_word.status, last_word.winner)
        ended = GameEnded(self.id, result, last_word.status)
        log_end(ended)
        self._context.report(ended)
        with suppress(TimeoutError):
            async with asyncio.timeout(GOODBYE_S):
                await self._chat(game).say_goodbye(self._context.config.greeting)

    def _chat(self, game: Game) -> Chat:
        me = self._context.account.username
        return Chat(self.id, self._context.client, me, game.opponent.label)
