"""Where one game's moves come from, in order: books, online sources, and the search."""

from dataclasses import replace
from itertools import islice

import chess

from bot.game.adviser import Adviser
from bot.game.context import GameContext
from bot.game.state import Game
from bot.policy.advice import Shortlist
from bot.policy.timing import allow_time
from bot.records import Assessment
from bot.reports import Choice
from bot.tasks import until_set
from bot.thinking import NEVER_DUE, Brief, Thinker
from engine import FULL_STRENGTH

Line = tuple[chess.Move, ...]


class Chooser:
    def __init__(self, game: Game, thinker: Thinker, context: GameContext) -> None:
        self._game = game
        self._thinker = thinker
        self._context = context
        self._adviser = Adviser(game, context)

    async def choose(self) -> Choice:
        first_two = list(islice(self._game.board.legal_moves, 2))
        if len(first_two) == 1:
            return Choice(first_two[0], "forced")
        if move := await self._users_book_move():
            return Choice(move, "book")
        if (level := self._context.level_in(self._game.id)) < FULL_STRENGTH:
            return await self._search(Brief(level))
        if shortlist := await self._adviser.endgame():
            return await self._choose_among(shortlist)
        return await self._adviser.opening() or await self._shipped() or await self._search(Brief())

    def expected_line(self) -> Line | None:
        """The game with the reply that the last search foresaw, if that is worth pondering."""
        game, config, thought = self._game, self._context.config, self._thinker.thought
        is_wanted = config.engine.ponder if game.has_clock else config.correspondence.ponder
        if not is_wanted or game.our_turn or not thought or thought.brief != Brief():
            return None
        # Where the tables know the result, there is nothing to gain.
        if not (found := thought.deepest) or not found.ponder or found.table_result is not None:
            return None
        is_current = (*thought.board.move_stack, found.move) == game.moves
        return (*game.moves, found.ponder) if is_current else None

    async def ponder(self, line: Line) -> None:
        board = self._game.board.copy()
        if not board.is_legal(line[-1]):
            return
        board.push(line[-1])
        if not any(board.legal_moves):
            return
        if self._game.has_clock:
            await self._thinker.ponder(board)
            return
        async with self._context.workshop.correspondence_lane.core(NEVER_DUE) as claim:
            try:
                await until_set(claim.recalled, self._thinker.ponder(board))
            finally:
                self._thinker.rest()

    async def _users_book_move(self) -> chess.Move | None:
        workshop, settings = self._context.workshop, self._context.config.engine.polyglot
        variant = "chess960" if self._game.setup.variant == "chess960" else "standard"
        books = workshop.equipment.books.get(variant, ())
        return await workshop.bookshelf.users_move(self._game.board, books, settings)

    async def _shipped(self) -> Choice | None:
        if not self._context.config.engine.shipped_book or self._game.setup.variant == "chess960":
            return None
        move = await self._context.workshop.bookshelf.shipped_move(self._game.board)
        return Choice(move, "book") if move else None

    async def _choose_among(self, shortlist: Shortlist) -> Choice:
        if self._context.config.engine.online_moves.online_egtb.move_quality == "best":
            known = Assessment(table_result=shortlist.table_result)
            return Choice(shortlist.moves[0], "tablebase", known)
        choice = await self._search(Brief(root_moves=shortlist.moves))
        known = replace(choice.assessment, table_result=shortlist.table_result)
        return replace(choice, assessment=known)

    async def _search(self, brief: Brief) -> Choice:
        """Correspondence games queue by deadline, and keep no engine between their moves."""
        if self._game.has_clock:
            return await self._search_now(brief)
        now = self._context.clock.now()
        deadline = now + self._game.move_clock(now).remaining_ms / 1000
        async with self._context.workshop.correspondence_lane.core(deadline):
            try:
                return await self._search_now(brief)
            finally:
                self._thinker.rest()

    async def _search_now(self, brief: Brief) -> Choice:
        clock = self._game.move_clock(self._context.clock.now())
        allowance = allow_time(clock, self._context.lag.budget_ms, self._context.config)
        return await self._thinker.choose(self._game.board, allowance, brief)
