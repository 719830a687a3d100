"""One game's stream: kept open with timeouts that suit the clock, and read into a `Game`."""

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
from bot.policy import patience
from bot.tasks import wait_at_most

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
        self._has_news = asyncio.Event()
        self._heard_at = self._checked_at = context.clock.now()
        self._may_have_missed_a_move = False
        self.game: Game | None = None

    @property
    def silent_for_s(self) -> float:
        return self._context.clock.now() - self._heard_at

    @property
    def is_connected(self) -> bool:
        return self._stream.opened_at is not None

    @property
    def is_current(self) -> bool:
        """Whether the stream is open, and has stated the game since it was last in doubt."""
        return self.is_connected and self._is_fresh.is_set()

    async def follow(self) -> NoReturn:
        """Raises `RejectedError` if the server will not give this game."""
        terms = StreamTerms(
            on_line=self._on_line,
            opening_s=self._opening_s,
            silence_s=self._silence_s,
            before_opening=self._before_opening,
            on_open=self._is_fresh.clear,
            max_rejections=MAX_REJECTIONS,
        )
        await self._stream.follow(terms)

    async def watch_for_missed_moves(self) -> NoReturn:
        """Asks whose turn it is where the clock cannot wait for a keep-alive."""
        clock, checks = self._context.clock, self._context.turn_checks
        while True:
            self._has_news.clear()
            if (wait_s := max(self._check_at(), checks.available_at) - clock.now()) > 1e-6:
                await wait_at_most(min(wait_s, patience.GAME_SILENCE_S), self._has_news)
            elif game := self.game:
                moves, self._may_have_missed_a_move = game.moves, False
                self._checked_at = clock.now()
                still_waits = await checks.awaits_opponent(game.id, self._opening_s())
                if not still_waits and game.moves == moves and not game.is_over:
                    self.reopen()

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
        elif event is not None:
            self._take(event)

    def _take(self, event: GameFull | GameState | OpponentGone) -> None:
        before = self.game.moves if self.game else None
        try:
            self._apply(event)
        except ValueError as error:
            self._mistrust(str(error))
        if (game := self.game) is None:
            return
        self._on_news(game)
        self._has_news.set()
        if game.is_confirmed and (isinstance(event, GameFull) or game.moves != before):
            self._may_have_missed_a_move = isinstance(event, GameFull)
            self._checked_at = self._heard_at
            self._stream.trust()
            self._is_fresh.set()

    def _apply(self, event: GameFull | GameState | OpponentGone) -> None:
        now = self._context.clock.now()
        if self.game is None:
            if isinstance(event, GameFull):
                self.game = Game(event, self._context.account.id, now)
        elif isinstance(event, OpponentGone):
            self.game.note_absence(event, now)
        elif isinstance(event, GameFull):
            self.game.restate(event.state, now)
        else:
            self.game.update(event, now)

    def _mistrust(self, cause: str) -> None:
        self._log.warning("the game's state is unreadable", cause=cause[:200])
        self.reopen()

    def _check_at(self) -> float:
        game = self.game
        if not (game and game.has_clock and self.is_current) or game.our_turn or game.is_over:
            return math.inf
        due_at = max(self._heard_at, self._checked_at) + patience.turn_check_s(self._urgency_s())
        if self._may_have_missed_a_move:
            return min(due_at, self._checked_at + patience.FIRST_TURN_CHECK_S)
        return due_at

    def _urgency_s(self) -> float:
        if self.game:
            return self.game.urgency_s(self._context.clock.now())
        return ASSUMED_CLOCK_S if self.silent_for_s < ASSUMING_FOR_S else math.inf

    def _opening_s(self) -> float:
        return patience.game_opening_s(self._urgency_s(), self._context.lag.budget_s)

    def _silence_s(self) -> float:
        if self._is_fresh.is_set():
            return patience.GAME_SILENCE_S
        return min(self._opening_s(), patience.GAME_SILENCE_S)

    async def _before_opening(self, failures: int) -> None:
        if failures > 1:
            is_sparing = self._context.client.budget.is_tight
            await asyncio.sleep(
                patience.game_retry_pause_s(
                    failures, self._urgency_s(), is_sparing, random.random()
                )
            )
