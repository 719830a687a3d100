"""Asks the online sources about one game, within a deadline. Any failure is only a miss."""

import asyncio
import random
from collections.abc import Awaitable
from typing import TypeVar

import chess
import structlog

from bot.client import RejectedError, RequestError
from bot.config.online import OnlineSettings, OnlineSource
from bot.game.context import GameContext
from bot.game.state import Game
from bot.policy import advice
from bot.reports import Choice

T = TypeVar("T")

# Each costs clock, so after this many in a row the game does without.
MOST_FAILURES = 3
CLOUD_LINES = 5


class Adviser:
    def __init__(self, game: Game, context: GameContext) -> None:
        self._game = game
        self._context = context
        self._look_ups = context.client.look_ups
        self._log = structlog.get_logger(game=game.id)
        self._opening_misses = 0
        self._failures = 0

    async def endgame(self) -> advice.Shortlist | None:
        board, rules = self._game.board, self._settings.online_egtb
        men, local = board.occupied.bit_count(), self._context.workshop.equipment.tablebases
        is_in_range = (local.max_pieces if local else 0) < men <= rules.max_pieces
        if not is_in_range or board.castling_rights or rules.source != "lichess":
            return None
        if not self._may_ask(rules):
            return None
        found = await self._ask(self._look_ups.tablebase(board, self._tries), self._deadline())
        return advice.table_shortlist(board, found) if found else None

    async def opening(self) -> Choice | None:
        settings, board = self._settings, self._game.board
        sources = (settings.lichess_cloud_analysis, settings.lichess_opening_explorer)
        is_early = len(board.move_stack) < 2 * settings.max_depth
        has_hope = self._opening_misses < settings.max_out_of_book_moves
        if not (is_early and has_hope and any(map(self._may_ask, sources))):
            return None
        deadline = self._deadline()
        choices = await self._cloud(board, deadline) or await self._explorer(board, deadline)
        self._opening_misses += not choices
        return random.choice(choices) if choices else None

    async def _cloud(self, board: chess.Board, deadline: float) -> list[Choice]:
        rules = self._settings.lichess_cloud_analysis
        if not self._may_ask(rules):
            return []
        lines = CLOUD_LINES if rules.move_quality == "good" else 1
        found = await self._ask(self._look_ups.cloud(board, lines, self._tries), deadline)
        return advice.cloud_choices(board, found, rules) if found else []

    async def _explorer(self, board: chess.Board, deadline: float) -> list[Choice]:
        rules = self._settings.lichess_opening_explorer
        if not self._may_ask(rules) or self._context.clock.now() >= deadline:
            return []
        player = rules.player_name or self._context.account.username
        asking = self._look_ups.explorer(board, rules.source, player, self._tries)
        found = await self._ask(asking, deadline)
        return advice.explorer_choices(board, found, rules) if found else []

    async def _ask(self, asking: Awaitable[T], deadline: float) -> T | None:
        try:
            async with asyncio.timeout_at(deadline):
                found = await asking
        except (TimeoutError, RequestError) as error:
            if not (isinstance(error, RejectedError) and error.is_gone):
                self._failures += 1
                self._log.warning("a look-up failed", error=str(error) or "no answer in time")
            return None
        self._failures = 0
        return found

    @property
    def _settings(self) -> OnlineSettings:
        return self._context.config.engine.online_moves

    @property
    def _tries(self) -> int:
        return max(1, self._settings.max_retries)

    def _may_ask(self, source: OnlineSource) -> bool:
        if self._failures >= MOST_FAILURES or self._context.client.quiet.is_on:
            return False
        return advice.may_ask(source, self._remaining_s(), self._game.initial_s)

    def _deadline(self) -> float:
        return self._context.clock.now() + advice.look_up_time_s(self._remaining_s())

    def _remaining_s(self) -> float:
        return self._game.urgency_s(self._context.clock.now())
