"""The owner of all games. Slots are counted from it each time, so none can leak."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import structlog

from bot.client import OngoingGames
from bot.daemon.desk import Desk
from bot.daemon.postbox import Postbox
from bot.daemon.recorder import REMEMBERED_GAMES
from bot.errors import SetupError
from bot.events import Challenge, GameSummary
from bot.game import Game, GameSession, Parting
from bot.policy.patience import back_off_s
from bot.policy.seating import Seat, pace_of
from bot.records import GameRecord, MoveRecord
from bot.snapshot import GameView
from bot.store.games import GameStore, OngoingGame

log = structlog.get_logger()

UNREACHABLE_RETRY_S = 30.0
# A finished game stays in view for this long, unless so many others end after it.
JUST_ENDED_S = 30.0
MOST_JUST_ENDED = 3


class Roster:
    """It is its games' `Venue`."""

    def __init__(self, desk: Desk, store: GameStore) -> None:
        self._desk = desk
        self._context = desk.context
        self._store = store
        self.sessions: dict[str, GameSession] = {}
        self.postbox = Postbox(desk.context, store)
        self._seats: dict[str, Seat] = {}
        self._arenas: dict[str, str | None] = {}  # by game
        # A late `gameStart` or an old look-up must not bring these back.
        self._ended = deque((game.id for game in desk.recorder.latest), maxlen=REMEMBERED_GAMES)
        self._unlisted: set[str] = set()
        self._last_views: deque[tuple[float, GameView]] = deque(maxlen=MOST_JUST_ENDED)

    @property
    def just_ended(self) -> tuple[GameView, ...]:
        since = self._context.clock.now() - JUST_ENDED_S
        return tuple(view for ended_at, view in self._last_views if ended_at > since)

    @property
    def holding_slots(self) -> set[str]:
        return {session.id for session in self.sessions.values() if session.holds_slot}

    @property
    def next_free_slot_in_s(self) -> float:
        """How long until a game in which nothing happens gives up its slot."""
        ends_at = (session.slot_ends_at for session in self.sessions.values() if session.holds_slot)
        return min(ends_at, default=math.inf) - self._context.clock.now()

    @property
    def is_playing(self) -> bool:
        """Whether leaving now would cost a game, or cut short the end of one."""
        return any(
            session.holds_slot or session.is_leaving or session.may_yet_begin
            for session in self.sessions.values()
        )

    def knows(self, game_id: str) -> bool:
        return game_id in self.sessions or game_id in self.postbox or game_id in self._ended

    def is_running(self, game_id: str) -> bool:
        session = self.sessions.get(game_id)
        return game_id in self._seats and not (session and session.is_over)

    def is_playing_in(self, arena_id: str) -> bool:
        """A game of the last run counts until it is known where it belongs."""
        arenas = (self._arenas.get(game_id, arena_id) for game_id in self.holding_slots)
        return arena_id in arenas

    def seats(self) -> list[Seat]:
        holding = self.holding_slots
        return [
            self._paced(game_id, seat) if game_id in holding else replace(seat, holds_slot=False)
            for game_id, seat in self._seats.items()
            if self.is_running(game_id)
        ]

    def queue(self) -> Sequence[Challenge]:
        return self._desk.queue()

    def on_change(self) -> None:
        self._desk.on_change()

    def on_arrival(self, game: Game) -> None:
        """Only the game's own stream tells whether the opponent is a bot."""
        self._seats[game.id] = Seat(game.opponent.id, game.opponent.is_bot, has_begun=True)
        arena_id = self._arenas[game.id] = game.setup.tournament_id or self._arenas.get(game.id)
        if arena_id and not game.is_over:
            self._desk.on_arena_game(arena_id, is_new=not game.clock_runs)
        if game.opponent.is_bot:
            self._desk.ledger.count_bot_game(game.id, game.setup.created_at)

    def on_end(self, record: GameRecord, moves: Sequence[MoveRecord]) -> None:
        self._desk.recorder.add(record, moves)
        self._desk.on_end(record)

    def visit_later(self, game_id: str) -> None:
        """For the record of a game that is probably over."""
        self.postbox.put(game_id, None)
        self.on_change()

    def recall(self, remembered: list[OngoingGame]) -> None:
        """Take up the games of the last run. Their streams will say which are over."""
        for game in remembered:
            if self.knows(game.id):
                continue
            self._seats[game.id] = Seat("", is_bot=True)
            if game.correspondence:
                self.postbox.put(game.id, game.deadline)
            else:
                self._open(game.id, is_correspondence=False)

    def start(self, game: GameSummary) -> None:
        """Any game that has started is played, whether or not a slot is free."""
        if game.id not in self.sessions and game.id not in self._ended:
            self._take_up(game)
        if session := self.sessions.get(game.id):
            session.note_source(game.source)

    def finish(self, game: GameSummary) -> None:
        """A game that is not open is visited for its record, even if its start was missed."""
        self._desk.recorder.note_finish(game)
        self.start(game)
        if self.postbox.take(game.id):
            self._open(game.id, is_correspondence=True)
        if session := self.sessions.get(game.id):
            session.finish(game)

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
            if game_id in self._unlisted and not session.feed.is_current:
                session.leave(Parting.UNREACHABLE)
            session.feed.reopen()
        self._unlisted = unlisted

    def visit_correspondence(self) -> None:
        visits = [session for session in self.sessions.values() if session.is_correspondence]
        if game_id := self.postbox.take_next(visits):
            self._open(game_id, is_correspondence=True)

    def _paced(self, game_id: str, seat: Seat) -> Seat:
        """A game speeds up as our clock runs down."""
        if (game := self.sessions[game_id].feed.game) is None:
            return seat
        left_s = game.remaining_ms(game.color, self._context.clock.now()) / 1000
        return replace(seat, pace=pace_of(left_s, game.increment_ms / 1000, seat.is_bot))

    def _take_up(self, game: GameSummary) -> None:
        if not game.bot_compatible:
            log.warning("the Bot API cannot play this game", game=game.id)
            self._ended.append(game.id)
            return
        pace = pace_of(game.seconds_left, increment_s=0)
        self._seats.setdefault(game.id, Seat(game.opponent.id, is_bot=True, pace=pace))
        self._arenas.setdefault(game.id, game.tournament_id)
        if game.speed == "correspondence" or (game.id in self.postbox and not game.speed):
            self.postbox.note(game)
        else:
            self.postbox.take(game.id)
            self._store.remember(OngoingGame(game.id, correspondence=False))
            self._open(game.id, is_correspondence=False)

    def _check_turn(self, listed: GameSummary) -> None:
        """A stream can be alive and still have dropped the opponent's move."""
        feed = self.sessions[listed.id].feed if listed.id in self.sessions else None
        if feed and listed.is_my_turn and not (feed.game and feed.game.our_turn):
            feed.reopen()

    def _open(self, game_id: str, is_correspondence: bool) -> None:
        session = GameSession(game_id, is_correspondence, self._context, self)
        self.sessions[game_id] = session
        self._desk.scope.spawn(self._attend(session))

    async def _attend(self, session: GameSession) -> None:
        parting = await self._outlast_faults(session)
        # After a fault, another session may have taken this one's place.
        last = self.sessions.pop(session.id)
        if parting is Parting.FINISHED and (view := last.view()):
            self._last_views.append((self._context.clock.now(), view))
        if parting is not Parting.PARKED:
            self._seats.pop(session.id, None)
            self._arenas.pop(session.id, None)
        if parting is Parting.PARKED:
            self.postbox.put_off(session.id)
        elif parting is Parting.UNREACHABLE:
            self.postbox.put(session.id, None, UNREACHABLE_RETRY_S)
        else:
            self._context.notebook.close(session.id)
        if parting in (Parting.REFUSED, Parting.VANISHED):
            self._store.forget(session.id)
        if parting in (Parting.FINISHED, Parting.REFUSED):
            self._ended.append(session.id)
        self.on_change()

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
            source = session.source
            session = GameSession(session.id, session.is_correspondence, self._context, self)
            session.note_source(source)
            self.sessions[session.id] = session
            await asyncio.sleep(back_off_s(faults, 0.25, 30, jitter=0))


def _seconds_left(game: GameSummary) -> float:
    return math.inf if game.seconds_left is None else game.seconds_left
