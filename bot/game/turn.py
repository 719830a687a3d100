"""One move: think, then deliver it until the server's board shows it."""

import asyncio
import random
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import chess
import structlog

from bot.client import MoveTerms, RejectedError, RequestError
from bot.game.context import GameContext
from bot.game.feed import GameFeed
from bot.game.state import Game
from bot.policy import patience
from bot.policy.fallback import fallback_move
from bot.policy.timing import allow_time
from bot.reports import Choice, MovePlayed
from bot.thinking import Thinker


@dataclass(frozen=True)
class _Dispatch:
    choice: Choice
    sent_at: float
    clock_if_instant_ms: float | None  # None while the clock does not run


class Turn:
    """Only the stream can say that a move has landed, so `play` runs until it is cancelled."""

    def __init__(self, game: Game, feed: GameFeed, thinker: Thinker, context: GameContext) -> None:
        self._game = game
        self._feed = feed
        self._thinker = thinker
        self._context = context
        self._ply = len(game.moves)
        self._began_at = context.clock.now()
        self._dispatch: _Dispatch | None = None

    async def play(self) -> None:
        if not any(self._game.board.legal_moves):
            return
        choice = await (self._think() if self._game.has_clock else self._think_in_turn())
        refused: list[chess.Move] = []
        for attempt in count(1):
            if not await self._send(choice):
                refused.append(choice.move)
            await asyncio.sleep(max(self._echo_timeout_s(), self._pause_s(attempt)))
            await self._feed.refresh()
            # Twice refused in a position that the server confirms: its rules differ from ours.
            if refused.count(choice.move) > 1:
                choice = Choice(fallback_move(self._game.board, refused), "fallback")

    def conclude(self) -> MovePlayed | None:
        """Call once the position has changed. None unless our move changed it."""
        game, dispatch, now = self._game, self._dispatch, self._context.clock.now()
        if not dispatch or game.moves[self._ply : self._ply + 1] != (dispatch.choice.move,):
            return None
        clock_ms = round(game.remaining_ms(game.color, now))
        is_echo = len(game.moves) == self._ply + 1 and not game.is_over
        lag_ms = None
        if is_echo and dispatch.clock_if_instant_ms is not None:
            lag_ms = self._context.lag.record(dispatch.clock_if_instant_ms, clock_ms)
        think_ms = (dispatch.sent_at - self._began_at) * 1000
        latency_ms = (now - dispatch.sent_at) * 1000
        return MovePlayed(
            game.id, self._ply, dispatch.choice, think_ms, latency_ms, lag_ms, clock_ms
        )

    async def _think(self) -> Choice:
        clock = self._game.move_clock(self._context.clock.now())
        allowance = allow_time(clock, self._context.lag.budget_ms, self._context.config)
        return await self._thinker.choose(self._game.board, allowance)

    async def _think_in_turn(self) -> Choice:
        """Correspondence games queue by deadline, and keep no engine between their moves."""
        now = self._context.clock.now()
        deadline = now + self._game.move_clock(now).remaining_ms / 1000
        async with self._context.correspondence_lane.core(deadline):
            try:
                return await self._think()
            finally:
                self._thinker.rest()

    async def _send(self, choice: Choice) -> bool:
        """False if the server refused the move."""
        game, now = self._game, self._context.clock.now()
        if not self._dispatch or self._dispatch.choice != choice:
            left_ms = game.remaining_ms(game.color, now) + game.increment_ms
            is_timed = game.has_clock and game.clock_runs
            self._dispatch = _Dispatch(choice, now, left_ms if is_timed else None)
        timeout_s = patience.move_timeout_s(game.urgency_s(now), self._context.lag.budget_s)
        terms = MoveTerms(timeout_s, self._pause_s, lambda: self._make_sure(choice.move))
        # King takes rook is the one spelling of castling that every variant accepts.
        uci = game.board.uci(choice.move, chess960=True)
        try:
            await self._context.client.move(game.id, uci, terms)
        except RequestError as error:
            structlog.get_logger().warning("move refused", game=game.id, move=uci, error=str(error))
            return not isinstance(error, RejectedError)
        return True

    async def _make_sure(self, move: chess.Move) -> None:
        """The lost request may have landed. If it has, the news of it cancels this turn."""
        may_go_blind = patience.is_harmless_twice(self._game.board, move)
        with suppress(TimeoutError):
            async with asyncio.timeout(self._echo_timeout_s() if may_go_blind else None):
                await self._feed.refresh()

    def _echo_timeout_s(self) -> float:
        return patience.echo_timeout_s(self._context.lag.budget_s)

    def _pause_s(self, failures: int) -> float:
        urgency_s = self._game.urgency_s(self._context.clock.now())
        return patience.game_retry_pause_s(failures, urgency_s, random.random())
