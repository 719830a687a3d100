"""Finds one game's moves by search: with the external engine if there is one, or else our own."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import chess

from bot.common.clock import Clock
from bot.common.tasks import until_set
from bot.engines.external.results import has_score
from bot.engines.scheduler import NEVER_DUE, CoreLease, CoreScheduler
from bot.game.builtin_search import BuiltinSearch
from bot.game.external_search import ExternalSearch
from bot.game.search_progress import PositionSearches, SearchOptions
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.model.records import Assessment, Source
from bot.model.reports import Choice, assess
from bot.model.strength import Strength
from bot.policy.fallback import fallback_move
from engine import SearchResult

Moves = tuple[chess.Move, ...]


@dataclass(eq=False)
class GameSearch:
    game: Game
    config: GameConfig
    clock: Clock
    builtin: BuiltinSearch
    external: ExternalSearch
    correspondence_turn: CoreScheduler

    def __post_init__(self) -> None:
        # These are of the last position in which we searched for our move.
        self.latest: PositionSearches | None = None

    def current_result(self) -> SearchResult | None:
        """Return the latest score's result if the game is at its root, or one move along it."""
        if not self.latest or not (found := self.latest.deepest) or not has_score(found):
            return None
        root = tuple(self.latest.board.move_stack)
        return found if self.game.moves in (root, (*root, found.move)) else None

    def engine_label(self, strength: Strength) -> str:
        """Return the name and version of the engine that plays at this strength."""
        if self.config.is_external_at(strength):
            return self.external.declaration.label
        return self.config.assets.label_in(self.game.variant)

    def prepare(self, strength: Strength) -> None:
        """An external engine starts with the game, so that it is ready when the book ends."""
        if self.game.has_clock and self.config.is_external_at(strength):
            self.external.prepare()

    async def best_move(self, options: SearchOptions) -> Choice:
        """Return a legal move, even if the engine fails."""
        if self.game.has_clock:
            return await self._best_move_now(options)
        now = self.clock.now()
        deadline = now + self.game.move_clock(now).remaining_ms / 1000
        async with self._correspondence_turn(deadline):
            return await self._best_move_now(options)

    def line_to_ponder(self) -> Moves | None:
        """Return the game's moves and the reply that we expect, if that is worth pondering."""
        game, latest = self.game, self.latest
        if game.our_turn or not latest or not self._may_ponder(latest.options):
            return None
        # Where a tablebase knows the result, there is nothing to gain.
        if not (found := latest.deepest) or not found.ponder or found.table_result is not None:
            return None
        is_current = (*latest.board.move_stack, found.move) == game.moves
        return (*game.moves, found.ponder) if is_current else None

    async def ponder(self, line: Moves) -> None:
        if self.config.assets.program:
            await self.external.ponder()
            return
        board = self.game.board.copy()
        if not board.is_legal(line[-1]):
            return
        board.push(line[-1])
        if not any(board.legal_moves):
            return
        if self.game.has_clock:
            await self.builtin.ponder(board)
            return
        async with self._correspondence_turn(NEVER_DUE) as turn:
            await until_set(turn.preempted, self.builtin.ponder(board))

    def release_engines(self) -> None:
        self.builtin.release_engine()
        self.external.release_engine()

    def _may_ponder(self, options: SearchOptions) -> bool:
        config = self.config.current
        is_wanted = config.engine.ponder if self.game.has_clock else config.correspondence.ponder
        return is_wanted and options == SearchOptions()

    @asynccontextmanager
    async def _correspondence_turn(self, deadline: float) -> AsyncIterator[CoreLease]:
        """Correspondence games queue by deadline, and keep an engine only while it ponders."""
        async with self.correspondence_turn.lease(deadline) as turn:
            try:
                yield turn
            finally:
                self.builtin.release_engine()
                if not self.config.current.correspondence.ponder:
                    self.external.release_engine()

    async def _best_move_now(self, options: SearchOptions) -> Choice:
        source: Source = "search"
        searches = self.latest = PositionSearches(self.game.board.copy(), options)
        if self.config.is_external_at(options.strength):
            verdict = await self.external.search(searches, self._may_ponder(options))
            if verdict == "moved":
                return _choice_from(searches, source)
            searches.each.clear()
            if verdict == "resign":
                return replace(_choice_from(searches, source), resigns=True)
            source = "substitute"
        else:
            self.external.release_engine()
        await self.builtin.search(searches)
        if source == "substitute" and not self.external.is_given_up:
            self.builtin.release_engine()
        return _choice_from(searches, source)


def _choice_from(searches: PositionSearches, source: Source) -> Choice:
    board, root_moves, found = searches.board, searches.options.root_moves, searches.deepest
    if not found or not board.is_legal(found.move):
        choice = Choice(root_moves[0] if root_moves else fallback_move(board), "fallback")
    # XBoard has no way to give root moves, and a UCI engine may ignore them.
    elif root_moves and found.move not in root_moves:
        choice = Choice(root_moves[0], "tablebase")
    elif has_score(found):
        choice = Choice(found.move, source, assess(found), found)
    else:
        choice = Choice(found.move, source, Assessment(depth=found.depth or None))
    if (wdl := searches.options.wdl) is None:
        return choice
    return replace(choice, assessment=replace(choice.assessment, table_result=wdl))
