"""One game's stream: kept open with timeouts that suit the clock, and read into a `Game`."""

import asyncio
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import structlog

from bot.client import Client, StreamOptions
from bot.common.clock import Clock
from bot.common.tasks import wait_at_most
from bot.game.state import Game
from bot.lichess.events import (
    GAME_EVENTS,
    ChatLine,
    Damaged,
    GameFull,
    GameState,
    OpponentGone,
    parse_line,
)
from bot.policy import timeouts

# A game that has only just begun may not be served yet.
MAX_REJECTIONS = 4
# Before the first `gameFull`, the clock is taken to be a short one, but only for a minute.
ASSUMED_CLOCK_S = 20.0
ASSUMING_FOR_S = 60.0


@dataclass(eq=False)
class GameStream:
    game_id: str
    account_id: str
    client: Client
    clock: Clock
    on_update: Callable[[Game], None]
    on_chat: Callable[[ChatLine], None]

    def __post_init__(self) -> None:
        self._stream = self.client.game_stream(self.game_id)
        self._log = structlog.get_logger(game=self.game_id)
        self._is_fresh = asyncio.Event()
        self._has_update = asyncio.Event()
        self._heard_at = self._checked_at = self.clock.now()
        self._may_have_missed_a_move = False
        self.game: Game | None = None

    @property
    def silent_for_s(self) -> float:
        return self.clock.now() - self._heard_at

    @property
    def is_connected(self) -> bool:
        return self._stream.opened_at is not None

    @property
    def is_current(self) -> bool:
        """Whether the stream is open, and has sent a `gameFull` since the last `reopen`."""
        return self.is_connected and self._is_fresh.is_set()

    async def follow(self) -> NoReturn:
        """Keep the stream open. Raise `RejectedError` if the server will not give this game."""
        options = StreamOptions(
            on_line=self._on_line,
            opening_s=self._opening_s,
            silence_s=self._silence_s,
            before_opening=self._before_opening,
            on_open=self._is_fresh.clear,
            max_rejections=MAX_REJECTIONS,
        )
        await self._stream.follow(options)

    async def watch_for_missed_moves(self) -> NoReturn:
        """When our clock is too short to wait for a keep-alive, ask the server whose turn it is."""
        clock, client = self.clock, self.client
        while True:
            self._has_update.clear()
            if (wait_s := max(self._check_at(), client.next_turn_check_at) - clock.now()) > 1e-6:
                await wait_at_most(min(wait_s, timeouts.GAME_SILENCE_S), self._has_update)
            elif game := self.game:
                moves, self._may_have_missed_a_move = game.moves, False
                self._checked_at = clock.now()
                still_waits = await client.is_opponents_turn(game.id, self._opening_s())
                if not still_waits and game.moves == moves and not game.is_over:
                    self.reopen()

    def reopen(self) -> None:
        self._is_fresh.clear()
        self._stream.reopen()

    async def refresh(self) -> None:
        """Return once the server has stated the game anew, and `on_update` has seen it."""
        self.reopen()
        await self._is_fresh.wait()

    def _on_line(self, line: bytes) -> None:
        self._heard_at = self.clock.now()
        event = parse_line(line, GAME_EVENTS)
        if isinstance(event, ChatLine):
            self.on_chat(event)
        elif isinstance(event, Damaged):
            # A chat line is exempt, or anybody could have the stream reopened by what they type.
            if event.type != "chatLine":
                self._reopen_after(f"a {event.type} cannot be read")
        elif event is not None:
            self._take(event)

    def _take(self, event: GameFull | GameState | OpponentGone) -> None:
        before = self.game.moves if self.game else None
        try:
            self._apply(event)
        except ValueError as error:
            self._reopen_after(str(error))
        if (game := self.game) is None:
            return
        self.on_update(game)
        self._has_update.set()
        if game.is_confirmed and (isinstance(event, GameFull) or game.moves != before):
            self._may_have_missed_a_move = isinstance(event, GameFull)
            self._checked_at = self._heard_at
            self._stream.trust()
            self._is_fresh.set()

    def _apply(self, event: GameFull | GameState | OpponentGone) -> None:
        now = self.clock.now()
        if self.game is None:
            if isinstance(event, GameFull):
                self.game = Game(event, self.account_id, now)
        elif isinstance(event, OpponentGone):
            self.game.note_absence(event, now)
        elif isinstance(event, GameFull):
            self.game.restate(event.state, now)
        else:
            self.game.update(event, now)

    def _reopen_after(self, cause: str) -> None:
        self._log.warning("the game's state is unreadable", cause=cause[:200])
        self.reopen()

    def _check_at(self) -> float:
        game = self.game
        if not (game and game.has_clock and self.is_current) or game.our_turn or game.is_over:
            return math.inf
        due_at = max(self._heard_at, self._checked_at) + timeouts.turn_check_s(self._urgency_s())
        if self._may_have_missed_a_move:
            return min(due_at, self._checked_at + timeouts.FIRST_TURN_CHECK_S)
        return due_at

    def _urgency_s(self) -> float:
        if self.game:
            return self.game.urgency_s(self.clock.now())
        return ASSUMED_CLOCK_S if self.silent_for_s < ASSUMING_FOR_S else math.inf

    def _opening_s(self) -> float:
        return timeouts.game_opening_s(self._urgency_s(), self.client.lag.estimate_s)

    def _silence_s(self) -> float:
        if self._is_fresh.is_set():
            return timeouts.GAME_SILENCE_S
        return min(self._opening_s(), timeouts.GAME_SILENCE_S)

    async def _before_opening(self, failures: int) -> None:
        if failures > 1:
            is_rate_limited = self.client.rate_limit.is_tight
            await asyncio.sleep(
                timeouts.game_retry_pause_s(
                    failures, self._urgency_s(), is_rate_limited, random.random()
                )
            )
