"""One visit to a game: from opening its stream until it ends or can be left."""

import asyncio
import math
from collections.abc import Sequence
from enum import Enum, auto
from typing import Protocol

import structlog

from bot.client import RejectedError
from bot.events import Challenge, ChatLine, GameSummary
from bot.game.closing import ending_of, record_of
from bot.game.context import GameContext
from bot.game.controller import Controller
from bot.game.conversation import Conversation
from bot.game.feed import GameFeed
from bot.game.narration import log_chat, log_end, log_start
from bot.game.state import Game
from bot.policy.duties import OPENING_PLIES, slot_ends_at
from bot.records import GameRecord, MoveRecord
from bot.reports import GameEnded
from bot.snapshot import GameView
from bot.tasks import Scope
from bot.thinking import Thinker
from engine import FULL_STRENGTH

# `gameFinish` can overtake the last state on the game's own stream, which has the last move.
LAST_STATE_WAIT_S = 1.0
LAST_LOOK_S = 4.0
# Long enough to notice a dead stream and open another.
CUT_OFF_AFTER_S = 30.0
# The opponent in a correspondence game is probably still at the board for this long.
NEW_FOR_S = 60.0
# An arena allows less than this for a first move.
FIRST_MOVE_S = 60.0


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

    def on_end(self, record: GameRecord, moves: Sequence[MoveRecord]) -> None: ...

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
        self.source: str | None = None
        self._was_over_on_arrival = False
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
    def slot_ends_at(self) -> float:
        if self.is_leaving or self.is_correspondence:
            return -math.inf
        game = self.feed.game
        return slot_ends_at(game.situation(), self._context.config) if game else math.inf

    @property
    def holds_slot(self) -> bool:
        return self._context.clock.now() + 1e-6 < self.slot_ends_at

    @property
    def may_yet_begin(self) -> bool:
        """An arena's or organiser's game that awaits a first move, perhaps on a running clock."""
        game = self.feed.game
        if not (game and game.has_clock) or game.is_over or game.clock_runs:
            return False
        return self._context.clock.now() < game.changed_at + max(game.initial_s, FIRST_MOVE_S)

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
        self._record(self.feed.game)
        if not (self._was_over_on_arrival and self.feed.game.has_clock):
            await self._conversation.say_goodbye()
        return parting

    def note_source(self, source: str | None) -> None:
        is_new, self.source = source != self.source, source
        if is_new and self.feed.game and not self._parting.done():
            self.on_news(self.feed.game)

    def on_news(self, game: Game) -> None:
        game.source = self.source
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
        loop.call_later(LAST_STATE_WAIT_S + LAST_LOOK_S, self.leave, Parting.UNREACHABLE)

    def park(self) -> None:
        self.leave(Parting.PARKED)

    def leave(self, parting: Parting) -> None:
        if not self._parting.done():
            self._parting.set_result(parting)

    def view(self) -> GameView | None:
        """None until the game has been stated, and for one that is visited only for its record."""
        if (game := self.feed.game) is None or self._was_over_on_arrival:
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
            search=self.thinker.result_for(game.moves),
            connected=self.feed.is_connected,
            ending=ending_of(game, self._told_finish) if self.is_over else None,
        )

    async def _stay(self) -> Parting:
        following = self.scope.spawn(self._follow())
        self.scope.spawn(self.feed.watch_for_missed_moves())
        # The server closes a finished game's stream, which must not be opened again.
        self._parting.add_done_callback(lambda _: following.cancel())
        return await self._parting

    async def _follow(self) -> None:
        try:
            await self.feed.follow()
        except RejectedError as error:
            self._log.warning("the server will not give this game", error=str(error))
            if self.feed.game and self._finish_event.done():
                self.leave(Parting.FINISHED)
            else:
                self.leave(Parting.VANISHED if error.is_gone else Parting.REFUSED)

    @property
    def _is_weakened(self) -> bool:
        return self._context.level_in(self.id) < FULL_STRENGTH

    @property
    def _told_finish(self) -> GameSummary | None:
        return self._finish_event.result() if self._finish_event.done() else None

    def _record(self, game: Game) -> None:
        record = record_of(game, self._told_finish, self._context)
        self._venue.on_end(record, self._context.notebook.moves(game))
        log_end(ended := GameEnded(game.id, record.result, record.status))
        self._context.report(ended)

    def _arrive(self, game: Game) -> Controller:
        self._controller = Controller(game, self, self._context)
        self._conversation = Conversation(game, self.thinker, self._venue.queue, self._context)
        self._venue.on_arrival(game)
        self._was_over_on_arrival = game.is_over
        age_s = self._context.clock.wall() - (game.setup.created_at or 0)
        game.is_new = age_s < NEW_FOR_S
        if not game.is_over and (game.has_clock or game.our_turn or game.is_new):
            log_start(game)
            is_unannounced = "rated" not in self._context.config.challenge.modes
            if game.setup.rated and is_unannounced and self._is_weakened:
                self._log.warning("a quick loss in this rated game would look like sandbagging")
            we_have_moved = len(game.moves) >= (OPENING_PLIES if game.our_turn else 1)
            if not we_have_moved and self._context.notebook.note_greeting(game.id):
                self.scope.spawn(self._conversation.say_hello())
        return self._controller

    def _on_chat(self, line: ChatLine) -> None:
        log_chat(self.id, line)
        if self.feed.game and self._conversation and (reply := self._conversation.hear(line)):
            for text in reply:
                self.scope.spawn(self._conversation.say(line.room, text))
            self.on_news(self.feed.game)
