"""Keeps one task at work on a game's current duty."""

import asyncio
from typing import Literal, Protocol

import structlog

from bot.client import RequestError
from bot.game.context import GameContext
from bot.game.feed import GameFeed
from bot.game.narration import log_move
from bot.game.state import Game
from bot.game.turn import Turn
from bot.policy.duties import Abort, ClaimVictory, Duty, Park, PlayMove, Resign, next_duty
from bot.tasks import Scope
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
        self._duty: Duty = None
        self._task: asyncio.Task[None] | None = None
        self._turn: Turn | None = None
        self._is_retired = False

    def reconsider(self) -> None:
        """Call after each event. The old duty is cancelled before anything else can run."""
        if self._turn and (played := self._turn.conclude()):
            self._turn = None
            log_move(played)
            self._context.report(played)
        duty = None if self._is_retired else next_duty(self._game.situation(), self._context.config)
        if duty == self._duty:
            return
        if self._task:
            self._task.cancel()
        self._duty = duty
        self._task = self._owner.scope.spawn(self._perform(duty)) if duty else None

    def retire(self) -> None:
        """The game is over, though its own stream may not have said so."""
        self._is_retired = True
        self.reconsider()

    async def _perform(self, duty: Duty) -> None:
        match duty:
            case PlayMove():
                self._turn = Turn(self._game, self._owner.feed, self._owner.thinker, self._context)
                await self._turn.play()
            case Abort(at):
                await self._context.clock.sleep_until(at)
                await self._abort()
            case ClaimVictory(at):
                await self._context.clock.sleep_until(at)
                await self._claim_victory()
            case Park(at):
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
