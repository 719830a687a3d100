"""After a game with a person: says the turning point, and listens for `!review`."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

import structlog

from bot.client import Client, RequestError
from bot.common.tasks import Scope
from bot.game.chat import Chat
from bot.game.coach import Coach
from bot.lichess.events import ChatLine
from bot.model.strength import Strength
from bot.policy.chat import read_command
from engine import InputError

# Scholar's mate has this many, and a shorter game has no turning point unless it ends in mate.
FEWEST_PLIES = 7
MOST_GAMES = 8
LONGEST_WAIT_S = 120.0
LONGEST_LOOK_S = 10.0
# The chat is read after each of these pauses, since a finished game has no stream.
PAUSES_S = (0,) + (5,) * 6 + (10,) * 6 + (20,) * 5
# A server in this process has no limit on requests, and is asked every second for an hour.
LOCAL_PAUSE_S, LOCAL_LOOKS = 1, 3600


@dataclass(eq=False)
class Reviews:
    coach: Coach
    client: Client
    scope: Scope

    def __post_init__(self) -> None:
        # These are by opponent, since a person has left the chat of their game before the last.
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._speaking: set[asyncio.Event] = set()

    def offer(self, chat: Chat) -> None:
        game = chat.game
        if not (game.opponent.is_person and game.variant.has_usual_rules and len(game.moves) >= 2):
            return
        key = game.opponent.id or game.id
        oldest = next(iter(self._tasks)) if len(self._tasks) >= MOST_GAMES else key
        for outdated in {key, oldest} & self._tasks.keys():
            self._tasks.pop(outdated).cancel()
        has_spoken = asyncio.Event()
        self._speaking.add(has_spoken)
        self._tasks[key] = self.scope.spawn(self._serve(chat, has_spoken))
        self._tasks[key].add_done_callback(lambda _: self._note_spoken(has_spoken))

    async def finish(self) -> None:
        """Wait for the turning points that have yet to be said."""
        for has_spoken in list(self._speaking):
            await has_spoken.wait()

    def _note_spoken(self, has_spoken: asyncio.Event) -> None:
        has_spoken.set()
        self._speaking.discard(has_spoken)

    async def _serve(self, chat: Chat, has_spoken: asyncio.Event) -> None:
        longer = None
        is_long_enough = len(chat.game.moves) >= FEWEST_PLIES or chat.game.board.is_checkmate()
        try:
            if chat.config.current.greeting.turning_point and is_long_enough:
                turning_point, longer = await self._review(chat)
                await _say(chat, turning_point)
            self._note_spoken(has_spoken)
            if await self._is_asked_for(chat):
                await _say(chat, longer or (await self._review(chat))[1])
        except (InputError, TimeoutError) as error:
            cause = str(error) or "the games left no core for it"
            structlog.get_logger().warning("no review", game=chat.game.id, error=cause)

    async def _review(self, chat: Chat) -> tuple[list[str], list[str]]:
        game = chat.game
        rating = game.opponent.rating and Strength.of_rating(game.opponent.rating).rating
        async with asyncio.timeout(LONGEST_WAIT_S):
            lines: tuple[list[str], list[str]] = await self.coach.ask(
                "chat_review", game, game.moves, not game.color, rating or None
            )
        return lines

    async def _is_asked_for(self, chat: Chat) -> bool:
        """The whole chat is read, so a `!review` from during the game counts too."""
        is_limited = self.client.rate_limit.is_counting
        pauses_s: Iterable[int] = PAUSES_S if is_limited else repeat(LOCAL_PAUSE_S, LOCAL_LOOKS)
        for pause_s in pauses_s:
            await asyncio.sleep(pause_s)
            with suppress(RequestError, TimeoutError):
                async with asyncio.timeout(LONGEST_LOOK_S):
                    said = await self.client.player_chat(chat.game.id)
                lines = (ChatLine(room="player", username=x.user, text=x.text) for x in said)
                commands = filter(None, (read_command(line, chat.account.id) for line in lines))
                if any(command.name == "review" for command in commands):
                    return True
        return False


async def _say(chat: Chat, lines: list[str]) -> None:
    for line in lines:
        await chat.say("player", line)
