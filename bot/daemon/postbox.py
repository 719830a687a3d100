"""Correspondence games between visits. They hold no slot, stream, thread or engine."""

import math

from bot.events import GameSummary
from bot.game import GameContext, GameSession
from bot.policy.correspondence import Waiting, next_visit
from bot.store.games import GameStore, OngoingGame

# Streams kept open for a quick reply. Beyond this many, the oldest is closed early.
MAX_LINGERING = 8
# A visit whose stream will not open makes way for the others.
LONGEST_ARRIVAL_S = 60.0
# A visit's requests never wait, so many visits at once would use up the running games' budget.
VISIT_INTERVAL_S = 1.0


class Postbox:
    def __init__(self, context: GameContext, store: GameStore) -> None:
        self._context = context
        self._store = store
        self._games: dict[str, Waiting] = {}
        self._last_visit_at = -math.inf

    def __contains__(self, game_id: str) -> bool:
        return game_id in self._games

    def __len__(self) -> int:
        return len(self._games)

    @property
    def next_check_in_s(self) -> float:
        """How long until a game that is not yet due becomes so."""
        now, earliest = self._context.clock.now(), self._last_visit_at + VISIT_INTERVAL_S
        waits_s = (max(game.visit_at, earliest) - now for game in self._games.values())
        return min((wait_s for wait_s in waits_s if wait_s > 1e-6), default=math.inf)

    def put(self, game_id: str, deadline: float | None, check_in_s: float = 0) -> None:
        self._games[game_id] = Waiting(game_id, deadline, self._context.clock.now() + check_in_s)
        self._store.remember(OngoingGame(game_id, correspondence=True, deadline=deadline))

    def put_off(self, game_id: str) -> None:
        self.put(game_id, None, self._context.config.correspondence.checkin_period)

    def note(self, game: GameSummary) -> None:
        if game.is_my_turn:
            seconds_left = math.inf if game.seconds_left is None else game.seconds_left
            self.put(game.id, self._context.clock.wall() + seconds_left)
        elif game.id not in self._games:
            self.put(game.id, None)

    def take(self, game_id: str) -> bool:
        return self._games.pop(game_id, None) is not None

    def take_next(self, visits: list[GameSession]) -> str | None:
        """The game to open now, given the open ones. One is served at a time."""
        now = self._context.clock.now() + 1e-6
        if not self._context.client.budget.has_room or now < self._last_visit_at + VISIT_INTERVAL_S:
            return None
        if any(map(self._is_being_served, visits)):
            return None
        if (game := next_visit(self._games.values(), now)) is None:
            return None
        lingering = [visit for visit in visits if not visit.is_leaving]
        if len(lingering) >= MAX_LINGERING:
            lingering[0].park()
        self._last_visit_at = self._context.clock.now()
        self.take(game.id)
        return game.id

    def _is_being_served(self, visit: GameSession) -> bool:
        """A visit that is stalled by its own stream or move does not keep the others waiting."""
        allowed_s = LONGEST_ARRIVAL_S + self._context.config.correspondence.move_time
        is_busy = not visit.is_leaving and (visit.feed.game is None or visit.feed.game.our_turn)
        return is_busy and self._context.clock.now() - self._last_visit_at < allowed_s
