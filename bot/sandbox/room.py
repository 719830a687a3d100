"""What surrounds a game: its streams, its chat, and who is present."""

import asyncio
import math
import re

from bot.common.clock import Clock
from bot.sandbox import wire
from bot.sandbox.endings import cannot_win
from bot.sandbox.faults import Break
from bot.sandbox.feed import Feed
from bot.sandbox.game import Game
from bot.sandbox.model import Json, RefusalError, User

CLAIMABLE_AFTER_S = 40.0
GONE_REPEATS_S = 5.0
MAX_CHAT_CHARACTERS = 140
_LINK = re.compile(r"https?://|\w\.(com|org|edu)\b")


class Room:
    def __init__(self, game: Game, clock: Clock) -> None:
        self.game = game
        self._clock = clock
        self.feeds: dict[User, Feed] = {}
        self.chat: list[Json] = []
        self._claimable_at: dict[User, float] = {}
        self._reminders: dict[User, asyncio.TimerHandle] = {}
        game.watchers.append(self._on_state)

    def join(self, user: User, feed: Feed) -> None:
        if earlier := self.feeds.get(user):
            earlier.interrupt(Break.CLOSE)
        self.feeds[user] = feed
        self.come_back(user)
        feed.send(wire.game_full(self.game))
        if self.game.is_over:
            feed.interrupt(Break.CLOSE)

    def part(self, user: User, feed: Feed) -> None:
        if self.feeds.get(user) is feed:
            del self.feeds[user]
            self.leave(user)

    def leave(self, user: User) -> None:
        if user not in self._claimable_at and self.game.terms.limit_s is not None:
            factor = {"rapid": 2, "classical": 3}.get(self.game.terms.speed, 1)
            self._claimable_at[user] = self._clock.now() + CLAIMABLE_AFTER_S * factor
            self._remind(user)

    def come_back(self, user: User, announced: bool = True) -> None:
        if reminder := self._reminders.pop(user, None):
            reminder.cancel()
        if self._claimable_at.pop(user, None) is not None and announced:
            self._tell_opponent(user, {"type": "opponentGone", "gone": False})

    def claim(self, user: User, victory: bool) -> None:
        game, color = self.game, self.game.color_of(user)
        claimable_at = self._claimable_at.get(game.players[not color], math.inf)
        if game.is_over or len(game.moves) < 2 or self._clock.now() < claimable_at:
            what = "the win" if victory else "draw"
            raise RefusalError(f"You cannot claim {what} on this game")
        if not game.is_turn_of(user):
            can_win = victory and not cannot_win(game.board, color)
            game.end("timeout", color if can_win else None)

    def say(self, user: User, room: str, text: str) -> None:
        if room not in ("player", "spectator") or not 1 <= len(text) <= MAX_CHAT_CHARACTERS:
            raise RefusalError("Invalid chat message")
        if _LINK.search(text):
            return
        self.chat.append({"type": "chatLine", "room": room, "username": user.name, "text": text})
        for feed in self.feeds.values():
            feed.send(self.chat[-1])

    def _on_state(self) -> None:
        state = wire.game_state(self.game)
        for feed in self.feeds.values():
            feed.send(state)
            if self.game.is_over:
                feed.interrupt(Break.CLOSE)

    def _remind(self, user: User) -> None:
        if self.game.is_over:
            return
        wait_s = max(0, math.ceil(self._claimable_at[user] - self._clock.now()))
        if len(self.game.moves) >= 2:
            gone = {"type": "opponentGone", "gone": True, "claimWinInSeconds": wait_s}
            self._tell_opponent(user, gone)
        loop = asyncio.get_running_loop()
        self._reminders[user] = loop.call_later(GONE_REPEATS_S, self._remind, user)

    def _tell_opponent(self, user: User, event: Json) -> None:
        opponent = self.game.players[not self.game.color_of(user)]
        if feed := self.feeds.get(opponent):
            feed.send(event)
