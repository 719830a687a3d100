"""The whole of the stand-in's state: accounts, challenges, games and event streams."""

import secrets
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from bot.common.clock import Clock
from bot.sandbox import wire
from bot.sandbox.arena import Arena
from bot.sandbox.faults import Break
from bot.sandbox.feed import Feed
from bot.sandbox.game import Game
from bot.sandbox.limits import RateLimits
from bot.sandbox.model import Challenge, Json, RefusalError, Terms, User
from bot.sandbox.room import Room

# Finished games and closed challenges are forgotten, so that a long run stays the same size.
KEPT_WHEN_CLOSED = 100  # of each


@dataclass(frozen=True)
class Grant:
    user: User
    scopes: tuple[str, ...]


@dataclass
class Library:
    """Positions go by the first field of their FEN, and answers are in Lichess's form."""

    cloud: dict[str, Json] = field(default_factory=dict)
    explorer: dict[str, Json] = field(default_factory=dict)
    tablebase: dict[str, Json] = field(default_factory=dict)
    # These are served under /files/, as if by some other site.
    files: dict[str, bytes] = field(default_factory=dict)


class Site:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.limits = RateLimits(clock)
        self.library = Library()
        self.users: dict[str, User] = {}
        self.tokens: dict[str, Grant] = {}
        self.challenges: dict[str, Challenge] = {}
        self.rooms: dict[str, Room] = {}
        self.arenas: dict[str, Arena] = {}
        self.event_feeds: dict[User, Feed] = {}
        self.challenge_feeds: dict[str, Feed] = {}  # of those that a stream keeps alive
        self.on_challenge: list[Callable[[Challenge], None]] = []
        self.on_decline: list[Callable[[Challenge], None]] = []
        self.on_game_start: list[Callable[[Game], None]] = []
        self.games_played: Counter[str] = Counter()
        self._closed_games: deque[str] = deque()
        self._closed_challenges: deque[str] = deque()

    def register(self, user: User) -> None:
        """From now on `user` is online, and can be challenged by name."""
        self.users[user.id] = user

    def issue_token(
        self, user: User, scopes: tuple[str, ...] = ("bot:play",), token: str = ""
    ) -> str:
        token = token or f"lip_sandbox{secrets.token_hex(8)}"
        self.register(user)
        self.tokens[token] = Grant(user, scopes)
        return token

    def upgrade(self, user: User) -> None:
        if self.games_played[user.id] and not user.is_bot:
            raise RefusalError("You already have games played. Make a new account.")
        bot = replace(user, title="BOT")
        for token, grant in list(self.tokens.items()):
            if grant.user == user:
                self.issue_token(bot, grant.scopes, token)

    def open_arena(self, terms: Terms, rival: User, starts_in_s: float, lasts_s: float) -> Arena:
        arena_id, starts_at = _new_id(), self._clock.now() + starts_in_s
        hours = (starts_at, starts_at + lasts_s)
        arena = Arena(replace(terms, arena=arena_id), rival, hours, self._clock, self.start_game)
        self.arenas[arena_id] = arena
        return arena

    def listen(self, user: User, feed: Feed) -> None:
        if earlier := self.event_feeds.get(user):
            earlier.interrupt(Break.CLOSE)
        self.event_feeds[user] = feed
        for game in self.games_of(user):
            feed.send(wire.game_event(game, user))
        for offer in self.pending():
            is_listed = not (offer.rematch_of or offer.is_offline(self._clock.now()))
            if offer.challenged == user and is_listed:
                feed.send({"type": "challenge", "challenge": wire.challenge(offer)})

    def stop_listening(self, user: User, feed: Feed) -> None:
        if self.event_feeds.get(user) is feed:
            del self.event_feeds[user]

    def games_of(self, user: User) -> list[Game]:
        games = (room.game for room in self.rooms.values())
        return [game for game in games if not game.is_over and user in game.players.values()]

    def pending(self) -> list[Challenge]:
        return [offer for offer in self.challenges.values() if offer.status == "created"]

    def challenge(
        self,
        challenger: User,
        challenged: User,
        terms: Terms,
        color: Literal["white", "black"] = "white",
        rematch_of: str | None = None,
    ) -> Challenge:
        """The challenger's page stays open until `walk_away`."""
        offer = Challenge(_new_id(), challenger, challenged, terms, color, rematch_of=rematch_of)
        self.challenges[offer.id] = offer
        self._announce(offer)
        for listener in self.on_challenge:
            listener(offer)
        return offer

    def walk_away(self, offer: Challenge) -> None:
        """The challenge goes offline 20 s later, and no event says so."""
        offer.unattended_since = self._clock.now()

    def offer_rematch(self, game: Game, user: User) -> Challenge:
        was_white = game.color_of(user)
        opponent = game.players[not was_white]
        return self.challenge(
            user, opponent, game.terms, "black" if was_white else "white", game.id
        )

    def accept(self, challenge_id: str, user: User) -> Game:
        offer = self.challenges.get(challenge_id)
        if offer and offer.challenged == user and offer.status in ("canceled", "declined"):
            raise RefusalError(f"The challenge has been {offer.status}.")
        offer = self._pending(challenge_id, challenged=user)
        if user.is_bot and not offer.terms.suits_bots:
            raise RefusalError("Game incompatible with a BOT account")
        self.limits.require_bot_game(user, offer.challenger)
        offer.status = "accepted"
        self._end_challenge_feed(offer)
        white, black = (offer.challenger, user)[:: 1 if offer.color == "white" else -1]
        return self.start_game(white, black, offer.terms, offer.id)

    def decline(self, challenge_id: str, user: User, reason: str) -> None:
        offer = self._pending(challenge_id, challenged=user)
        offer.status, offer.decline_reason = "declined", reason
        self._announce(offer)
        for listener in self.on_decline:
            listener(offer)

    def cancel(self, challenge_id: str, user: User) -> None:
        offer = self.challenges.get(challenge_id)
        if not offer or offer.challenger != user or offer.status in ("canceled", "declined"):
            raise RefusalError("Not found", 404)
        if offer.status == "accepted":
            self.rooms[offer.id].game.abort()
        else:
            offer.status = "canceled"
            self._announce(offer)

    def start_game(self, white: User, black: User, terms: Terms, game_id: str = "") -> Game:
        game = Game(game_id or _new_id(), white, black, terms, self._clock)
        self.limits.count_game(white, black)
        self.games_played.update((white.id, black.id))
        self.rooms[game.id] = Room(game, self._clock)
        game.watchers.append(lambda: self._announce_game(game) if game.is_over else None)
        self._announce_game(game)
        for listener in self.on_game_start:
            listener(game)
        return game

    def _pending(self, challenge_id: str, challenged: User) -> Challenge:
        offer = self.challenges.get(challenge_id)
        if not offer or offer.challenged != challenged or offer.status != "created":
            raise RefusalError("Not found", 404)
        return offer

    def _announce(self, offer: Challenge) -> None:
        for user in (offer.challenger, offer.challenged):
            self._tell(user, wire.challenge_event(offer))
        if offer.status != "created":
            self._end_challenge_feed(offer)
            self._close(offer.id, self._closed_challenges)

    def _end_challenge_feed(self, offer: Challenge) -> None:
        if feed := self.challenge_feeds.pop(offer.id, None):
            feed.send({"done": offer.status})
            feed.interrupt(Break.CLOSE)

    def _announce_game(self, game: Game) -> None:
        for user in game.players.values():
            self._tell(user, wire.game_event(game, user))
        if game.is_over:
            self._close(game.id, self._closed_games)

    def _tell(self, user: User, event: Json) -> None:
        if feed := self.event_feeds.get(user):
            feed.send(event)

    def _close(self, closed_id: str, closed: deque[str]) -> None:
        closed.append(closed_id)
        if len(closed) > KEPT_WHEN_CLOSED:
            oldest = closed.popleft()
            self.rooms.pop(oldest, None)
            self.challenges.pop(oldest, None)


def _new_id() -> str:
    return secrets.token_hex(4)
