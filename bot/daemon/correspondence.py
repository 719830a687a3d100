"""Correspondence games between sessions, when they hold no slot, stream, thread or engine."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from bot.client.rate_limit import RateLimiter
from bot.common.clock import Clock
from bot.config import LiveConfig
from bot.game.session import GameSession, SessionEnd
from bot.lichess.events import GameSummary
from bot.store.games import GameStore, OngoingGame

# A stream stays open for a quick reply. With more than this many, the oldest is closed early.
MAX_LINGERING = 8
# After this long, a session whose stream will not open makes way for the others.
LONGEST_OPENING_S = 60.0
# A session's requests are urgent, so many sessions at once would use up the rate limit.
OPENING_INTERVAL_S = 1.0


@dataclass(frozen=True)
class Waiting:
    """A correspondence game whose stream is closed."""

    id: str
    deadline: float | None  # a wall time, or None unless it is known to be our move
    check_at: float  # by the monotonic clock

    @property
    def due_at(self) -> float:
        return self.check_at if self.deadline is None else -math.inf


def next_to_open(games: Iterable[Waiting], now: float) -> Waiting | None:
    """Pick the nearest deadline among our moves, or else the game that is longest unchecked."""
    due = [game for game in games if game.due_at <= now]
    return min(due, key=lambda g: (g.deadline is None, g.deadline or 0, g.check_at), default=None)


@dataclass(eq=False)
class CorrespondenceQueue:
    store: GameStore
    config: LiveConfig
    rate_limit: RateLimiter
    clock: Clock

    def __post_init__(self) -> None:
        self._games: dict[str, Waiting] = {}
        self._last_opened_at = -math.inf

    def __contains__(self, game_id: str) -> bool:
        return game_id in self._games

    def __len__(self) -> int:
        return len(self._games)

    @property
    def next_check_in_s(self) -> float:
        """How long until a game that is not yet due becomes so."""
        now, earliest = self.clock.now(), self._last_opened_at + OPENING_INTERVAL_S
        waits_s = (max(game.due_at, earliest) - now for game in self._games.values())
        return min((wait_s for wait_s in waits_s if wait_s > 1e-6), default=math.inf)

    def put(self, game_id: str, deadline: float | None, check_in_s: float = 0) -> None:
        self._games[game_id] = Waiting(game_id, deadline, self.clock.now() + check_in_s)
        self.store.remember(OngoingGame(game_id, correspondence=True, deadline=deadline))

    def put_off(self, game_id: str) -> None:
        self.put(game_id, None, self.config.current.correspondence.checkin_period)

    def note(self, game: GameSummary) -> None:
        if game.is_my_turn:
            seconds_left = math.inf if game.seconds_left is None else game.seconds_left
            self.put(game.id, self.clock.wall() + seconds_left)
        elif game.id not in self._games:
            self.put(game.id, None)

    def take(self, game_id: str) -> bool:
        return self._games.pop(game_id, None) is not None

    def take_next(self, sessions: list[GameSession]) -> str | None:
        """Return the game to open now, given the open ones. One game is served at a time."""
        now = self.clock.now() + 1e-6
        if not self.rate_limit.has_room or now < self._last_opened_at + OPENING_INTERVAL_S:
            return None
        if any(map(self._is_being_served, sessions)):
            return None
        if (game := next_to_open(self._games.values(), now)) is None:
            return None
        lingering = [session for session in sessions if not session.is_leaving]
        if len(lingering) >= MAX_LINGERING:
            lingering[0].leave(SessionEnd.PARKED)
        self._last_opened_at = self.clock.now()
        self.take(game.id)
        return game.id

    def _is_being_served(self, session: GameSession) -> bool:
        """A session that is stalled by its stream or its move does not hold up the others."""
        allowed_s = LONGEST_OPENING_S + self.config.current.correspondence.move_time
        is_busy = not session.is_leaving and (session.game is None or session.game.our_turn)
        return is_busy and self.clock.now() - self._last_opened_at < allowed_s
