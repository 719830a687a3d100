"""One game's chat: greetings, and the answers to commands."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

import structlog

import engine
from bot.client import RequestError
from bot.config.greeting import fill_in
from bot.events import Challenge, ChatLine, Room
from bot.game.context import GameContext
from bot.game.state import Game
from bot.lichess import MAX_CHAT_CHARACTERS
from bot.policy import chat, replies
from bot.policy.duties import abort_at
from bot.thinking import Thinker

# A line that could not be said by then is no longer worth saying.
STALE_AFTER_S = 15.0
GOODBYE_S = 5.0


class Conversation:
    def __init__(
        self,
        game: Game,
        thinker: Thinker,
        queue: Callable[[], Sequence[Challenge]],
        context: GameContext,
    ) -> None:
        self._game = game
        self._thinker = thinker
        self._queue = queue
        self._context = context
        self._replies = {"player": chat.REPLIES, "spectator": chat.REPLIES}

    async def say_hello(self) -> None:
        greeting = self._context.config.greeting
        await self._greet(greeting.hello, greeting.hello_spectators)

    async def say_goodbye(self) -> None:
        greeting = self._context.config.greeting
        with suppress(TimeoutError):
            async with asyncio.timeout(GOODBYE_S):
                await self._greet(greeting.goodbye, greeting.goodbye_spectators)

    def hear(self, line: ChatLine) -> list[str]:
        """Carries out the line's command, if it has one, and returns the lines of the reply."""
        if not (command := chat.read_command(line, self._context.account.id)):
            return []
        now = self._context.clock.now()
        if self._replies[line.room].available_at > now + 1e-6:
            return []
        self._replies[line.room] = self._replies[line.room].used_at(now)
        if command.name not in chat.ANALYSIS_COMMANDS:
            return [self._reply(command, line)]
        if chat.may_hear_analysis(line, self._game.opponent, self._game.setup.rated):
            return self._analysis(command.name)
        return [replies.NO_ANALYSIS]

    async def say(self, room: Room, text: str) -> None:
        """A line that fails is dropped: a second try could say it twice."""
        try:
            async with asyncio.timeout(STALE_AFTER_S):
                await self._context.client.chat(self._game.id, room, text[:MAX_CHAT_CHARACTERS])
        except (RequestError, TimeoutError) as error:
            structlog.get_logger().warning("chat failed", game=self._game.id, error=str(error))

    async def _greet(self, to_opponent: str, to_spectators: str) -> None:
        templates: dict[Room, str] = {"player": to_opponent, "spectator": to_spectators}
        for room, template in templates.items():
            if text := fill_in(template, self._context.account.username, self._game.opponent.label):
                await self.say(room, text)

    def _reply(self, command: chat.Command, line: ChatLine) -> str:
        game, context = self._game, self._context
        match command.name:
            case "level":
                return self._level(command.argument, line)
            case "wait":
                return self._wait(line)
            case "name":
                return replies.name(context.account.username, context.level_in(game.id))
            case "queue":
                return replies.queue([waiting.challenger.label for waiting in self._queue()])
            case "ping":
                return replies.ping(context.lag.budget_ms)
        return replies.HELP

    def _analysis(self, name: str) -> list[str]:
        game, workshop, thought = self._game, self._context.workshop, self._thinker.thought
        found = self._thinker.result_for(game.moves)
        if name == "why":
            try:
                return replies.why(workshop.explain(game.board), found)
            except engine.PositionError:
                return [replies.NO_OPINION]
        if not thought or not found:
            moves = self._context.notebook.moves(game)
            return [replies.no_search(moves[-1].source if moves else None)]
        if name == "eval":
            has_moved = not (game.our_turn or game.is_over)
            return [replies.evaluation(found, workshop.explain(game.board), has_moved)]
        return [replies.line(thought.board, found)]

    def _level(self, argument: str, line: ChatLine) -> str:
        game = self._game
        if not argument:
            return replies.level(self._context.level_in(game.id))
        if game.setup.rated or not chat.is_from_opponent(line, game.opponent):
            return replies.LEVEL_IS_FIXED
        if (level := chat.read_level(argument)) is None:
            return replies.NO_SUCH_LEVEL
        self._context.notebook.set_level(game.id, level)
        return replies.level(level)

    def _wait(self, line: ChatLine) -> str:
        game, now = self._game, self._context.clock.now()
        if game.clock_runs or not chat.is_from_opponent(line, game.opponent):
            return replies.NO_NEED_TO_WAIT
        if not game.is_abortable:
            return replies.NO_ABORT
        game.wait_asked_at = now
        return replies.waiting(abort_at(game.situation(), self._context.config) - now)
