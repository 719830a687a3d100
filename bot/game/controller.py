"""Keeps a game's tasks in line with its state: its duty, the answer to an offer, and pondering."""

import asyncio
import math
from typing import Literal, Protocol

import structlog

from bot.client import RequestError
from bot.game.chooser import Chooser
from bot.game.context import GameContext
from bot.game.feed import GameFeed
from bot.game.narration import log_move
from bot.game.state import Game
from bot.game.turn import Turn
from bot.policy.duties import Abort, ClaimVictory, Duty, Park, PlayMove, Resign, next_duty
from bot.policy.offers import Answer, Offers, answer_to
from bot.tasks import Assignment, Scope
from bot.thinking import Thinker

ASK_AGAIN_S = 5.0
# The countdown is in whole seconds, so the first claim can come a moment early.
CLAIM_TRIES = 3


class Owner(Protocol):
    scope: Scope
    feed: GameFeed
    thinker: Thinker

    def on_news(self, game: Game) -> None: ...

    def park(self) -> None: ...


class Controller:
    def __init__(self, game: Game, owner: Owner, context: GameContext) -> None:
        self._game = game
        self._owner = owner
        self._context = context
        self._log = structlog.get_logger(game=game.id)
        self._chooser = Chooser(game, owner.thinker, context)
        self._duty = Assignment[Duty](owner.scope, self._perform)
        self._answer = Assignment(owner.scope, self._send_answer)
        self._pondering = Assignment(owner.scope, self._chooser.ponder)
        self._turn: Turn | None = None
        self._seen_moves = game.moves
        self._last_moved_at = -math.inf
        self._is_retired = False

    @property
    def undelivered_for_s(self) -> float:
        return self._turn.undelivered_for_s if self._turn and self._game.our_turn else 0

    def reconsider(self) -> None:
        """Call after each event. The old duty is cancelled before anything else can run."""
        self._take_notes()
        is_live = self._game.is_confirmed and not (self._is_retired or self._game.is_over)
        self._pondering.set(self._chooser.expected_line() if is_live else None)
        self._duty.set(next_duty(self._game.situation(), self._context.config) if is_live else None)
        self._answer.set(self._answer_due() if is_live else None)

    def retire(self) -> None:
        """The game is over, though its own stream may not have said so."""
        self._is_retired = True
        self.reconsider()

    def _take_notes(self) -> None:
        game, before = self._game, self._seen_moves
        self._seen_moves = game.moves
        if game.moves[: len(before)] != before:
            self._context.notebook.note_takeback(game)
        if self._turn and (played := self._turn.conclude()):
            self._turn, self._last_moved_at = None, self._context.clock.now()
            self._context.notebook.note_move(game, played)
            log_move(played)
            self._context.report(played)

    def _answer_due(self) -> Answer | None:
        game, notebook = self._game, self._context.notebook
        if game.offers == Offers():
            return None
        outlook, takebacks = notebook.outlook(game), notebook.takebacks(game.id)
        ply = len(game.moves)
        return answer_to(game.offers, outlook, game.our_turn, ply, takebacks, self._context.config)

    async def _send_answer(self, answer: Answer) -> None:
        self._log.info("answering an offer", offer=answer.offer, yes=answer.yes)
        try:
            await self._context.client.answer(self._game.id, answer.offer, answer.yes)
        except RequestError as error:
            self._log.warning("the answer failed", error=str(error))

    async def _perform(self, duty: Duty) -> None:
        match duty:
            case PlayMove():
                self._turn = Turn(self._game, self._owner.feed, self._chooser, self._context)
                await self._turn.play(self._last_moved_at)
            case Abort(at):
                await self._context.clock.sleep_until(at)
                await self._abort()
            case ClaimVictory(at):
                await self._context.clock.sleep_until(at)
                await self._claim_victory()
            case Park(at):
                # Staying invites a quick exchange of moves, and games with a clock come first.
                if not self._context.client.budget.is_tight:
                    await self._context.clock.sleep_until(at)
                self._owner.park()
            case Resign():
                self._log.warning("Zeitnot cannot play this variant")
                await self._ask("resign")

    async def _abort(self) -> None:
        if await self._ask("abort"):
            await asyncio.sleep(ASK_AGAIN_S)
            await self._owner.feed.refresh()
        self._game.abort_refused = True
        self._owner.on_news(self._game)

    async def _claim_victory(self) -> None:
        for _ in range(CLAIM_TRIES):
            await self._ask("claim-victory")
            await asyncio.sleep(ASK_AGAIN_S)

    async def _ask(self, how: Literal["abort", "resign", "claim-victory"]) -> bool:
        """Whether the server agreed."""
        self._log.info("ending the game", by=how)
        try:
            await self._context.client.end_game(self._game.id, how)
        except RequestError as error:
            self._log.info("the game goes on", refused=how, error=str(error))
            return False
        return True
