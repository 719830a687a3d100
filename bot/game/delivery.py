"""Sends one move, as often as it takes, until the server's board shows it."""

import asyncio
import random
from dataclasses import dataclass
from itertools import count

import chess
import structlog

from bot.client import Client, MoveOptions, RejectedError, RequestError
from bot.common.clock import Clock
from bot.common.tasks import give_up_after
from bot.game.state import Game
from bot.game.stream import GameStream
from bot.model.reports import Choice, MovePlayed
from bot.policy import timeouts
from bot.policy.fallback import fallback_move

log = structlog.get_logger()


@dataclass(eq=False)
class MoveDelivery:
    game: Game
    stream: GameStream
    client: Client
    clock: Clock
    choice: Choice
    turn_began_at: float

    def __post_init__(self) -> None:
        self._ply = len(self.game.moves)
        self._was_repeated = False
        self._start_timing()

    async def run(self, offers_draw: bool) -> None:
        """Only the stream can say that the move has landed, so this runs until it is cancelled."""
        refused: list[chess.Move] = []
        for attempt in count(1):
            if not await self._send(offers_draw):
                refused.append(self.choice.move)
            await asyncio.sleep(max(self._echo_timeout_s(), self._pause_s(attempt)))
            await self.stream.refresh()
            self._was_repeated = True
            # The server has confirmed the position, so its rules must differ from ours.
            if refused.count(self.choice.move) > 1:
                self._fall_back(refused)

    def conclude(self) -> MovePlayed | None:
        """If the board now shows the move, measure the lag and return the move's report."""
        game, now = self.game, self.clock.now()
        if game.moves[self._ply : self._ply + 1] != (self.choice.move,):
            return None
        clock_ms = round(game.remaining_ms(game.color, now))
        is_echo = len(game.moves) == self._ply + 1 and not game.is_over
        lag_ms = None
        if is_echo and self._clock_without_lag_ms is not None:
            lag_ms = self.client.lag.record(
                self._clock_without_lag_ms, clock_ms, self._was_repeated
            )
        think_ms, latency_ms = (
            (self.sent_at - self.turn_began_at) * 1000,
            (now - self.sent_at) * 1000,
        )
        return MovePlayed(game.id, self._ply, self.choice, think_ms, latency_ms, lag_ms, clock_ms)

    def _start_timing(self) -> None:
        game, self.sent_at = self.game, self.clock.now()
        left_ms = game.remaining_ms(game.color, self.sent_at) + game.increment_ms
        self._clock_without_lag_ms = left_ms if game.has_clock and game.clock_runs else None

    def _fall_back(self, refused: list[chess.Move]) -> None:
        if (choice := Choice(fallback_move(self.game.board, refused), "fallback")) != self.choice:
            self.choice = choice
            self._start_timing()

    async def _send(self, offers_draw: bool) -> bool:
        """Return False if the server refused the move."""
        urgency_s = self.game.urgency_s(self.clock.now())
        timeout_s = timeouts.move_timeout_s(urgency_s, self.client.lag.estimate_s)
        options = MoveOptions(timeout_s, self._pause_s, self._check_before_repeating, offers_draw)
        # King takes rook is the one spelling of castling that every variant accepts.
        uci = self.game.board.uci(self.choice.move, chess960=True)
        try:
            await self.client.move(self.game.id, uci, options)
        except RequestError as error:
            log.warning("move refused", game=self.game.id, move=uci, error=str(error))
            return not isinstance(error, RejectedError)
        return True

    async def _check_before_repeating(self) -> None:
        """The lost request may have landed. If so, a new stream shows it and cancels this task."""
        self._was_repeated = True
        is_harmless = timeouts.is_harmless_twice(self.game.board, self.choice.move)
        if is_harmless and self.client.rate_limit.is_tight:
            return
        await give_up_after(self._echo_timeout_s() if is_harmless else None, self.stream.refresh())

    def _echo_timeout_s(self) -> float:
        return timeouts.echo_timeout_s(self.client.lag.estimate_s)

    def _pause_s(self, failures: int) -> float:
        urgency_s, is_tight = self.game.urgency_s(self.clock.now()), self.client.rate_limit.is_tight
        return timeouts.game_retry_pause_s(failures, urgency_s, is_tight, random.random())
