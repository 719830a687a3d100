"""The sources of a move that come before the search, in their order."""

from dataclasses import dataclass
from itertools import islice

from bot.common.clock import Clock
from bot.engines.books import Books
from bot.game.online_moves import OnlineMoves
from bot.game.search_progress import SearchOptions
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.model.records import Assessment
from bot.model.reports import Choice
from bot.model.strength import Strength
from bot.policy.online_moves import TablebaseMoves, look_up_time_s


@dataclass(eq=False)
class MoveSources:
    game: Game
    config: GameConfig
    books: Books
    online: OnlineMoves
    clock: Clock

    async def look_up(self, strength: Strength) -> Choice | SearchOptions:
        """Return a move that needs no search, or else the options for the search."""
        board, settings = self.game.board, self.config.current.engine
        first_two = list(islice(board.legal_moves, 2))
        # Below full strength, a draw is judged by the latest score alone, so every move needs one.
        if len(first_two) == 1 and strength.is_full:
            return Choice(first_two[0], "forced")
        variant = self.game.variant.played_as
        users_books = self.config.assets.books.get(variant, ())
        if move := await self.books.users_move(board, users_books, settings.polyglot):
            return Choice(move, "book")
        if not strength.is_full:
            return SearchOptions(strength)
        if self.game.gives_odds:
            return SearchOptions(gives_odds=True)
        if known := await self._own_tables():
            return SearchOptions(root_moves=known.moves, wdl=known.wdl)
        if known := await self.online.endgame():
            if settings.online_moves.online_egtb.move_quality == "best":
                return Choice(known.moves[0], "tablebase", Assessment(table_result=known.wdl))
            return SearchOptions(root_moves=known.moves, wdl=known.wdl)
        if choice := await self.online.opening():
            return choice
        uses_shipped_book = settings.uses_shipped_book and variant == "standard"
        if uses_shipped_book and (move := await self.books.shipped_move(board)):
            return Choice(move, "book")
        return SearchOptions()

    async def _own_tables(self) -> TablebaseMoves | None:
        """`SyzygyPath` alone is an option of the external engine, which then probes by itself."""
        assets, game = self.config.assets, self.game
        is_wanted = assets.program and self.config.current.engine.lichess_bot_tbs.syzygy.enabled
        if not (is_wanted and assets.tablebases and game.variant.has_usual_rules):
            return None
        seconds = look_up_time_s(game.urgency_s(self.clock.now()))
        return await self.books.table_moves(game.board, assets.tablebases, seconds)
