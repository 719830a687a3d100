"""The owner of all games. Slots are counted from it each time, so none can leak."""

import asyncio
import math
from collections import deque
from collections.abc import Callable

import structlog

from bot.client import OngoingGames
from bot.daemon.postbox import Postbox
from bot.errors import SetupError
from bot.events import GameSummary
from bot.game import GameContext, GameSession, Parting
from bot.policy.patience import back_off_s
from bot.store import OngoingGame, Store
from bot.tasks import Scope

log = structlog.get_logger()

REMEMBERED_ENDINGS = 500


class Roster:
    def __init__(
        self, context: GameContext, store: Store, scope: Scope, on_change: Callable[[], None]
    ) -> None:
        self._context = context
        self._store = store
        self._scope = scope
        self._on_change = on_change
        self.sessions: dict[str, GameSession] = {}
        self.postbox = Postbox(context, store)
        # A late `gameStart` or an old look-up must not bring these back.
        self._ended: deque[str] = deque(maxlen=REMEMBERED_ENDINGS)
        self._unlisted: set[str] = set()

    @property
    def slots_taken(self) -> int:
        return sum(session.holds_slot for session in self.sessions.values())

    @property
    def is_playing(self) -> bool:
        """Whether leaving now would cost a game, or cut short the end of one."""
        return any(session.holds_slot or session.is_leaving for session in self.sessions.values())

    def knows(self, game_id: str) -> bool:
        return game_id in self.sessions or game_id in self.postbox or game_id in self._ended

    def recall(self, remembered: list[OngoingGame]) -> None:
        """Take up the games of the last run. Their streams will say which are over."""
        for game in remembered:
            if self.knows(game.id):
                continue
            if game.correspondence:
                self.postbox.put(game.id, game.deadline)
            else:
                self._open(game.id, is_correspondence=False)

    def start(self, game: GameSummary) -> None:
        """Any game that has started is played, whether or not a slot is free."""
        if game.id in self.sessions or game.id in self._ended:
            return
        if not game.bot_compatible:
            log.warning("the Bot API cannot play this game", game=game.id)
            self._ended.append(game.id)
        elif game.speed == "correspondence" or game.id in self.postbox:
            self.postbox.note(game)
        else:
            self._store.remember(OngoingGame(game.id, correspondence=False))
            self._open(game.id, is_correspondence=False)

    def finish(self, game: GameSummary) -> None:
        if self.postbox.take(game.id):
            self._open(game.id, is_correspondence=True)
        if session := self.sessions.get(game.id):
            session.finish(game)
        elif game.id not in self._ended:
            self._ended.append(game.id)

    def reconcile(self, ongoing: OngoingGames, known_before: set[str]) -> None:
        """`known_before` names the sessions that are older than the look-up."""
        for game in sorted(ongoing.games, key=_seconds_left):
            self.start(game)
            self._check_turn(game)
        listed = {game.id for game in ongoing.games}
        unlisted = (known_before & self.sessions.keys()) - listed if ongoing.is_complete else set()
        for game_id in unlisted:
            session = self.sessions[game_id]
            # The game's own stream has the last word, unless it cannot be had.
            if game_id in self._unlisted and not session.feed.is_connected:
                session.leave(Parting.VANISHED)
            session.feed.reopen()
        self._unlisted = unlisted

    def visit_correspondence(self) -> None:
        visits = [session for session in self.sessions.values() if session.is_correspondence]
        if game_id := self.postbox.take_next(visits):
            self._open(game_id, is_correspondence=True)

    def _check_turn(self, listed: GameSummary) -> None:
        """A stream can be alive and still have dropped the opponent's move."""
        feed = self.sessions[listed.id].feed if listed.id in self.sessions else None
        if feed and listed.is_my_turn and not (feed.game and feed.game.our_turn):
            feed.reopen()

    def _open(self, game_id: str, is_correspondence: bool) -> None:
        session = GameSession(game_id, is_correspondence, self._context, self._on_change)
        self.sessions[game_id] = session
        self._scope.spawn(self._attend(session))

    async def _attend(self, session: GameSession) -> None:
        parting = await self._outlast_faults(session)
        del self.sessions[session.id]
        if parting is Parting.PARKED:
            self.postbox.put_off(session.id)
        else:
            self._store.forget(session.id)
        if parting in (Parting.FINISHED, Parting.REFUSED):
            self._ended.append(session.id)
        self._on_change()

    async def _outlast_faults(self, session: GameSession) -> Parting:
        """A fault of ours in one game touches no other, and that game is taken up again."""
        faults = 0
        while True:
            try:
                return await session.run()
            except SetupError:
                raise
            except Exception:
                log.exception("taking the game up again after a fault", game=session.id)
            faults += 1
            session = GameSession(
                session.id, session.is_correspondence, self._context, self._on_change
            )
            self.sessions[session.id] = session
            await asyncio.sleep(back_off_s(faults, 0.25, 30, jitter=0))


def _seconds_left(game: GameSummary) -> float:
    return math.inf if game.seconds_left is None else game.seconds_left
