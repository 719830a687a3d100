"""What the bot says in a game."""

import re
from typing import Literal

import structlog

from bot.client import Client, RequestError
from bot.config import GreetingSettings

MAX_CHARACTERS = 140


def fill_in(template: str, me: str, opponent: str) -> str:
    """Other words in braces vanish, and a name is never itself read as a template."""
    names = {"me": me, "opponent": opponent}
    text = re.sub(r"\{(\w*)\}", lambda found: names.get(found[1], ""), template)
    return text.strip()[:MAX_CHARACTERS]


class Chat:
    """A line that fails is dropped: a second try could say it twice."""

    def __init__(self, game_id: str, client: Client, me: str, opponent: str) -> None:
        self._game_id = game_id
        self._client = client
        self._names = (me, opponent)

    async def say_hello(self, greeting: GreetingSettings) -> None:
        await self._say("player", greeting.hello)
        await self._say("spectator", greeting.hello_spectators)

    async def say_goodbye(self, greeting: GreetingSettings) -> None:
        await self._say("player", greeting.goodbye)
        await self._say("spectator", greeting.goodbye_spectators)

    async def _say(self, room: Literal["player", "spectator"], template: str) -> None:
        if not (text := fill_in(template, *self._names)):
            return
        try:
            await self._client.chat(self._game_id, room, text)
        except RequestError as error:
            structlog.get_logger().warning("chat failed", game=self._game_id, error=str(error))
