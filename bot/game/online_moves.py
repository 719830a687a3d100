"""Asks the online sources about one game, within a deadline. Any failure is only a miss."""

import asyncio
import random
from collections import Counter
from collections.abc import Awaitable
from dataclasses import dataclass
from typing import TypeVar

import chess
import structlog

from bot.client import RejectedError, RequestError
from bot.client.look_ups import LookUpClient, OnlineSourceName, TablebaseVariant
from bot.common.clock import Clock
from bot.config.online import OnlineSettings, OnlineSource
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.lichess.events import Account
from bot.model.reports import Choice
from bot.policy import online_moves

T = TypeVar("T")

# Each failure costs clock time, so after this many in a row the game does without that source.
MOST_FAILURES = 3
CLOUD_LINES = 5
# Lichess's tablebases are listed by python-chess's names for their variants.
TABLEBASES: dict[str, TablebaseVariant] = {
    "chess": "standard",
    "atomic": "atomic",
    "antichess": "antichess",
}


@dataclass(eq=False)
class OnlineMoves:
    game: Game
    account: Account
    config: GameConfig
    look_ups: LookUpClient
    clock: Clock

    def __post_init__(self) -> None:
        self._log = structlog.get_logger(game=self.game.id)
        self._opening_misses = 0
        self._failures: Counter[OnlineSourceName] = Counter()

    async def endgame(self) -> online_moves.TablebaseMoves | None:
        board, rules = self.game.board, self._settings.online_egtb
        if not (variant := TABLEBASES.get(str(board.uci_variant))):
            return None
        pieces, local = board.occupied.bit_count(), self.config.assets.tablebases
        covered = local.max_pieces if local and variant == "standard" else 0
        is_in_range = covered < pieces <= rules.max_pieces
        if not is_in_range or board.castling_rights or rules.source != "lichess":
            return None
        if not self._may_ask("tablebase", rules):
            return None
        asking = self.look_ups.tablebase(board, variant, self._tries)
        found = await self._ask("tablebase", asking, self._deadline())
        return online_moves.tablebase_moves(board, found) if found else None

    async def opening(self) -> Choice | None:
        settings, board = self._settings, self.game.board
        is_early = len(board.move_stack) < 2 * settings.max_depth
        has_hope = self._opening_misses < settings.max_out_of_book_moves
        # From Position is looked up as standard chess, whose FEN cannot state Chess960 castling.
        is_odd = self.game.variant.played_as == "standard" and board.has_chess960_castling_rights()
        asks_cloud = self._may_ask("cloud", settings.lichess_cloud_analysis)
        asks_explorer = self._may_ask("explorer", settings.lichess_opening_explorer)
        if is_odd or not (is_early and has_hope and (asks_cloud or asks_explorer)):
            return None
        # A cloud that does not answer leaves the explorer half of the time.
        deadline, clouds_deadline = self._deadline(), self._deadline(0.5 if asks_explorer else 1)
        choices = await self._cloud(board, clouds_deadline) if asks_cloud else []
        if asks_explorer and not choices:
            choices = await self._explorer(board, deadline)
        self._opening_misses += not choices
        return random.choice(choices) if choices else None

    async def _cloud(self, board: chess.Board, deadline: float) -> list[Choice]:
        rules = self._settings.lichess_cloud_analysis
        lines = CLOUD_LINES if rules.move_quality == "good" else 1
        asking = self.look_ups.cloud(board, self.game.variant.played_as, lines, self._tries)
        found = await self._ask("cloud", asking, deadline)
        return online_moves.cloud_choices(board, found, rules) if found else []

    async def _explorer(self, board: chess.Board, deadline: float) -> list[Choice]:
        rules = self._settings.lichess_opening_explorer
        player = rules.player_name or self.account.username
        # The masters have played no other rules.
        is_unplayed = rules.source == "masters" and not self.game.variant.has_usual_rules
        source = "lichess" if is_unplayed else rules.source
        asking = self.look_ups.explorer(
            board, self.game.variant.played_as, source, player, self._tries
        )
        found = await self._ask("explorer", asking, deadline)
        return online_moves.explorer_choices(board, found, rules) if found else []

    async def _ask(
        self, source: OnlineSourceName, asking: Awaitable[T], deadline: float
    ) -> T | None:
        found = None
        try:
            async with asyncio.timeout_at(deadline):
                found = await asking
        except (TimeoutError, RequestError) as error:
            if not (isinstance(error, RejectedError) and error.is_gone):
                self._failures[source] += 1
                cause = str(error) or "no answer in time"
                self._log.warning("a look-up failed", source=source, error=cause)
                return None
        self._failures[source] = 0
        return found

    @property
    def _settings(self) -> OnlineSettings:
        return self.config.current.engine.online_moves

    @property
    def _tries(self) -> int:
        return max(1, self._settings.max_retries)

    def _may_ask(self, source: OnlineSourceName, rules: OnlineSource) -> bool:
        is_wanted = online_moves.may_ask(rules, self._remaining_s(), self.game.initial_s)
        is_failing = self._failures[source] >= MOST_FAILURES
        return is_wanted and not is_failing and self.look_ups.is_available(source)

    def _deadline(self, share: float = 1) -> float:
        return self.clock.now() + share * online_moves.look_up_time_s(self._remaining_s())

    def _remaining_s(self) -> float:
        return self.game.urgency_s(self.clock.now())
