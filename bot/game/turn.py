"""One move: think, then deliver it until the server's board shows it."""

import asyncio
import random
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import chess
import structlog

from bot.client import MoveTerms, RejectedError, RequestError
from bot.game.chooser import Chooser
from bot.game.context import GameContext
from bot.game.feed import GameFeed
from bot.game.notebook import move_record
from bot.game.state import Game
from bot.policy import patience
from bot.policy.fallback import fallback_move
from bot.policy.offers import Outlook, wants_draw, wants_to_resign
from bot.policy.timing import longest_pacing_ms, pause_ms
from bot.reports import Choice, MovePlayed


@dataclass(frozen=True)
class _Dispatch:
    choice: Choice
    sent_at: float
    clock_if_instant_ms: float | None  # None while the clock does not run


class Turn:
    """Only the stream can say that a move has landed, so `play` runs until it is cancelled."""

    def __init__(self, game: Game, feed: GameFeed, chooser: Chooser, context: GameContext) -> None:
        self._game = game
        self._feed = feed
        self._chooser = chooser
        self._context = context
        self._log = structlog.get_logger(game=game.id)
        self._ply = len(game.moves)
        self._began_at = context.clock.now()
        self._dispatch: _Dispatch | None = None
        self._was_repeated = False

    @property
    def undelivered_for_s(self) -> float:
        return self._context.clock.now() - self._dispatch.sent_at if self._dispatch else 0

    async def play(self, last_moved_at: float) -> None:
        if not any(self._game.board.legal_moves):
            return
        choice = await self._chooser.choose()
        await self._hold_back(last_moved_at)
        outlook, settings = self._outlook(choice), self._context.config.engine.draw_or_resign
        if wants_to_resign(outlook, settings):
            await self._resign()
        await self._deliver(choice, wants_draw(outlook, settings))

    def conclude(self) -> MovePlayed | None:
        """Call once the position has changed. None unless our move changed it."""
        game, dispatch, now = self._game, self._dispatch, self._context.clock.now()
        if not dispatch or game.moves[self._ply : self._ply + 1] != (dispatch.choice.move,):
            return None
        clock_ms = round(game.remaining_ms(game.color, now))
        is_echo = len(game.moves) == self._ply + 1 and not game.is_over
        lag_ms = None
        if is_echo and dispatch.clock_if_instant_ms is not None:
            lag_ms = self._context.lag.record(
                dispatch.clock_if_instant_ms, clock_ms, self._was_repeated
            )
        think_ms = (dispatch.sent_at - self._began_at) * 1000
        latency_ms = (now - dispatch.sent_at) * 1000
        return MovePlayed(
            game.id, self._ply, dispatch.choice, think_ms, latency_ms, lag_ms, clock_ms
        )

    async def _hold_back(self, last_moved_at: float) -> None:
        now = self._context.clock.now()
        think_ms, idle_ms = (now - self._began_at) * 1000, (now - last_moved_at) * 1000
        clock = self._game.move_clock(now)
        if wait_ms := pause_ms(clock, self._ply, think_ms, idle_ms, self._context.config):
            await asyncio.sleep(wait_ms / 1000)
        longest_s = longest_pacing_ms(clock, self._context.config) / 1000
        await self._context.client.budget.pace_move(longest_s)

    def _outlook(self, choice: Choice) -> Outlook:
        so_far = self._context.notebook.outlook(self._game)
        return Outlook([*so_far.moves, move_record(choice)], so_far.men)

    async def _resign(self) -> None:
        """If that works, the end of the game cancels this turn. If not, the move is still due."""
        self._log.info("ending the game", by="resign")
        with suppress(TimeoutError, RequestError):
            async with asyncio.timeout(self._move_timeout_s()):
                await self._context.client.end_game(self._game.id, "resign")
                await asyncio.sleep(self._echo_timeout_s())

    async def _deliver(self, choice: Choice, offers_draw: bool) -> None:
        refused: list[chess.Move] = []
        for attempt in count(1):
            if not await self._send(choice, offers_draw):
                refused.append(choice.move)
            await asyncio.sleep(max(self._echo_timeout_s(), self._pause_s(attempt)))
            await self._feed.refresh()
            self._was_repeated = True
            # Twice refused in a position that the server confirms: its rules differ from ours.
            if refused.count(choice.move) > 1:
                choice = Choice(fallback_move(self._game.board, refused), "fallback")

    async def _send(self, choice: Choice, offers_draw: bool) -> bool:
        """False if the server refused the move."""
        game, now = self._game, self._context.clock.now()
        if not self._dispatch or self._dispatch.choice != choice:
            left_ms = game.remaining_ms(game.color, now) + game.increment_ms
            is_timed = game.has_clock and game.clock_runs
            self._dispatch = _Dispatch(choice, now, left_ms if is_timed else None)
        make_sure = partial(self._make_sure, choice.move)
        terms = MoveTerms(self._move_timeout_s(), self._pause_s, make_sure, offers_draw)
        # King takes rook is the one spelling of castling that every variant accepts.
        uci = game.board.uci(choice.move, chess960=True)
        try:
            await self._context.client.move(game.id, uci, terms)
        except RequestError as error:
            self._log.warning("move refused", move=uci, error=str(error))
            return not isinstance(error, RejectedError)
        return True

    async def _make_sure(self, move: chess.Move) -> None:
        """The lost request may have landed. If it has, the news of it cancels this turn."""
        self._was_repeated = True
        may_go_blind = patience.is_harmless_twice(self._game.board, move)
        if may_go_blind and self._context.client.budget.is_tight:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(self._echo_timeout_s() if may_go_blind else None):
                await self._feed.refresh()

    def _move_timeout_s(self) -> float:
        urgency_s = self._game.urgency_s(self._context.clock.now())
        return patience.move_timeout_s(urgency_s, self._context.lag.budget_s)

    def _echo_timeout_s(self) -> float:
        return patience.echo_timeout_s(self._context.lag.budget_s)

    def _pause_s(self, failures: int) -> float:
        urgency_s = self._game.urgency_s(self._context.clock.now())
        is_sparing = self._context.client.budget.is_tight
        return patience.game_retry_pause_s(failures, urgency_s, is_sparing, random.random())
