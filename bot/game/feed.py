"""One game's stream: kept open with a patience that suits the clock, and read into a `Game`."""

import asyncio
import math
import random
from collections.abc import Callable
from typing import NoReturn

import structlog

from bot.client import StreamTerms
from bot.events import GAME_EVENTS, ChatLine, Damaged, GameFull, GameState, OpponentGone, parse_line
from bot.game.context import GameContext
from bot.game.state import Game
from bot.policy.patience import game_retry_pause_s, game_silence_s

# A game that has only just begun may not be served yet.
MAX_REJECTIONS = 4
# Until the first `gameFull` tells, take the clock to be a short one, but not for ever.
ASSUMED_CLOCK_S = 20.0
ASSUMING_FOR_S = 60.0


class GameFeed:
    def __init__(
        self,
        game_id: str,
        context: GameContext,
        on_news: Callable[[Game], None],
        on_chat: Callable[[ChatLine], None],
    ) -> None:
        self._context = context
        self._on_news = on_news
        self._on_chat = on_chat
        self._stream = context.client.game_stream(game_id)
        self._log = structlog.get_logger(game=game_id)
        self._is_fresh = asyncio.Event()
        self._heard_at = context.clock.now()
        self.game: Game | None = None

    @property
    def silent_for_s(self) -> float:
        return self._context.clock.now() - self._heard_at

    @property
    def is_connected(self) -> bool:
        return self._stream.opened_at is not None

    async def follow(self) -> NoReturn:
        """Raises `RejectedError` if the server will not give this game."""
        terms = StreamTerms(
            self._on_line, self._silence_s, self._before_opening, max_rejections=MAX_REJECTIONS
        )
        await self._stream.follow(terms)

    def reopen(self) -> None:
        self._is_fresh.clear()
        self._stream.reopen()

    async def refresh(self) -> None:
        """Returns once the server has stated the game anew, and `on_news` has seen it."""
        self.reopen()
        await self._is_fresh.wait()

    def _on_line(self, line: bytes) -> None:
        self._heard_at = self._context.clock.now()
        event = parse_line(line, GAME_EVENTS)
        if isinstance(event, ChatLine):
            self._on_chat(event)
        elif isinstance(event, Damaged):
            # Or anybody could have the stream reopened, by what they type.
            if event.type != "chatLine":
                self._mistrust(f"a {event.type} cannot be read")
        elif event is not None and (game := self._apply(event)):
            self._on_news(game)
            if isinstance(event, GameFull):
                self._is_fresh.set()

    def _apply(self, event: GameFull | GameState | OpponentGone) -> Game | None:
        now = self._context.clock.now()
        try:
            if self.game is None:
                if isinstance(event, GameFull):
                    self.game = Game(event, self._context.account.id, now)
            elif isinstance(event, OpponentGone):
                self.game.note_absence(event, now)
            else:
                self.game.update(event.state if isinstance(event, GameFull) else event, now)
        except ValueError as error:
            self._mistrust(str(error))
            return None
        return self.game

    def _mistrust(self, cause: str) -> None:
        self._log.warning("the game's state is unreadable", cause=cause[:200])
        self.reopen()

    def _urgency_s(self) -> float:
        if self.game:
            return self.game.urgency_s(self._context.clock.now())
        return ASSUMED_CLOCK_S if self.silent_for_s < ASSUMING_FOR_S else math.inf

    def _silence_s(self) -> float:
        # While we think there is nothing to miss. While we reconnect, there is.
        is_thinking = bool(self.game and self.game.our_turn and self._is_fresh.is_set())
        return game_silence_s(self._urgency_s(), is_thinking, self._context.lag.budget_s)

    async def _before_opening(self, failures: int) -> None:
        self._is_fresh.clear()
        if failures > 1:
            await asyncio.sleep(game_retry_pause_s(failures, self._urgency_s(), random.random()))
