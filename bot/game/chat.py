"""One game's chat: greetings, and the answers to commands."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, replace

import chess
import structlog

import engine
from bot.client import Client, RequestError
from bot.common.clock import Clock
from bot.common.tasks import give_up_after
from bot.config.greeting import fill_in
from bot.engines.external.results import ExternalResult, has_score
from bot.game.advice import Advice
from bot.game.notes import GameNotes
from bot.game.search import GameSearch
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.game.strengths import Strengths
from bot.lichess.events import Account, Challenge, ChatLine, Room
from bot.lichess.limits import MAX_CHAT_CHARACTERS
from bot.policy import chat, replies
from bot.policy.actions import abort_at
from bot.policy.strength import easier, harder, read_strength

# A line that could not be said by then is no longer worth saying.
STALE_AFTER_S = 15.0
GOODBYE_S = 5.0


@dataclass(eq=False)
class Chat:
    game: Game
    account: Account
    config: GameConfig
    client: Client
    clock: Clock
    notes: GameNotes
    strengths: Strengths
    search: GameSearch
    advice: Advice
    explain: Callable[[chess.Board], engine.Explanation]
    queue: Callable[[], Sequence[Challenge]]

    def __post_init__(self) -> None:
        self._replies = {"player": chat.REPLIES, "spectator": chat.REPLIES}

    async def say_hello(self) -> None:
        greeting = self.config.current.greeting
        await self._greet(greeting.hello, greeting.hello_spectators)

    async def say_goodbye(self) -> None:
        greeting = self.config.current.greeting
        await give_up_after(GOODBYE_S, self._greet(greeting.goodbye, greeting.goodbye_spectators))

    def reply_to(self, line: ChatLine) -> Coroutine[None, None, None] | None:
        """Carry out the line's command, if it has one, and return the work of replying."""
        if not (command := chat.read_command(line, self.account.id)):
            return None
        now = self.clock.now()
        if self._replies[line.room].available_at > now + 1e-6:
            return None
        self._replies[line.room] = self._replies[line.room].used_at(now)
        if command.name in chat.ADVICE_COMMANDS:
            return self._advise(command.name, line.room)
        if command.name not in chat.ANALYSIS_COMMANDS:
            return self.say(line.room, self._reply(command, line))
        may_hear = chat.may_hear_analysis(line, self.game.opponent, self.game.setup.rated)
        return self.say(
            line.room, self._analysis(command.name) if may_hear else replies.NO_ANALYSIS
        )

    async def _advise(self, name: str, room: Room) -> None:
        for text in await self.advice.lines(name, room):
            await self.say(room, text)

    async def say(self, room: Room, text: str) -> None:
        """A line that fails is dropped: a second try could say it twice."""
        try:
            async with asyncio.timeout(STALE_AFTER_S):
                await self.client.chat(self.game.id, room, text[:MAX_CHAT_CHARACTERS])
        except (RequestError, TimeoutError) as error:
            structlog.get_logger().warning("chat failed", game=self.game.id, error=str(error))

    async def _greet(self, to_opponent: str, to_spectators: str) -> None:
        templates: dict[Room, str] = {"player": to_opponent, "spectator": to_spectators}
        names = self.account.username, self.game.opponent.label
        for room, template in templates.items():
            if text := fill_in(template, *names, str(self.strengths.of(self.game))):
                await self.say(room, text)

    def _reply(self, command: chat.Command, line: ChatLine) -> str:
        match command.name:
            case name if name in chat.STRENGTH_COMMANDS:
                return self._strength(command, line)
            case "wait":
                return self._wait(line)
            case "name":
                return self._name()
            case "queue":
                return replies.queue([waiting.challenger.label for waiting in self.queue()])
            case "review" if not self.game.variant.has_usual_rules:
                return replies.NO_COACH
            case "review":
                is_asker = chat.is_from_opponent(line, self.game.opponent) and line.room == "player"
                return (
                    replies.REVIEW_AFTERWARDS
                    if is_asker and self.game.opponent.is_person
                    else replies.NO_REVIEW
                )
            case "ping":
                return replies.ping(self.client.lag.estimate_ms)
        return replies.HELP

    def _name(self) -> str:
        strength = self.strengths.of(self.game)
        external = self.config.is_external_at(strength) and self.search.external.declaration.name
        return replies.name(self.account.username, strength, self.game.variant, external or None)

    def _analysis(self, name: str) -> str:
        game, latest, found = self.game, self.search.latest, self.search.current_result()
        if latest and latest.deepest and not has_score(latest.deepest):
            return replies.NO_SCORE
        if not latest or not found:
            moves = self.notes.moves(game)
            return replies.no_search(moves[-1].source if moves else None)
        is_full = self.strengths.of(game).is_full
        if game.our_turn and not is_full:
            # The first line is that of the move which the bot is about to play, good or bad.
            found = replace(found, lines=(max(found.lines, key=lambda line: line.score_cp),))
        if name == "eval":
            has_moved = not (game.our_turn or game.is_over)
            return replies.evaluation(found, self._means(found), has_moved, is_full, game.variant)
        return replies.line(latest.board, found)

    def _means(self, found: engine.SearchResult) -> str:
        if isinstance(found, ExternalResult):
            return found.engine_name
        if not self.game.variant.has_usual_rules:
            return f"my {self.game.variant.name} network"
        return replies.own_means(
            found, self.config.assets.evaluation, self.explain(self.game.board)
        )

    def _strength(self, command: chat.Command, line: ChatLine) -> str:
        game, step = self.game, {"easier": easier, "harder": harder}.get(command.name)
        before = self.strengths.of(game)
        if not self.strengths.can_differ(game):
            return replies.ENGINE_IS_FIXED
        if not (step or command.argument):
            return replies.strength(before, game.variant)
        if game.setup.rated or not chat.is_from_opponent(line, game.opponent):
            return replies.STRENGTH_IS_FIXED
        chosen = step(before) if step else read_strength(command.argument)
        if not chosen and command.argument != "auto":
            return replies.NO_SUCH_STRENGTH
        if step and chosen and chosen.in_variant(game.variant.has_usual_rules) == before:
            return replies.no_step(before)
        self.strengths.choose(game, chosen)
        return replies.strength(self.strengths.of(game), game.variant)

    def _wait(self, line: ChatLine) -> str:
        game, now = self.game, self.clock.now()
        if game.clock_runs or not chat.is_from_opponent(line, game.opponent):
            return replies.NO_NEED_TO_WAIT
        if not game.is_abortable:
            return replies.NO_ABORT
        game.wait_asked_at = now
        return replies.waiting(abort_at(game.situation(), self.config.current) - now)
