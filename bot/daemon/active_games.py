"""Starts a session for each game, and keeps track of all games that go on."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace

import structlog

from bot.client import OngoingGames
from bot.common.clock import Clock
from bot.common.errors import SetupError
from bot.common.tasks import Scope
from bot.daemon.correspondence import CorrespondenceQueue
from bot.daemon.recorder import REMEMBERED_GAMES, Recorder
from bot.game.notes import GameNotes
from bot.game.session import GameSession, SessionEnd
from bot.game.state import Game
from bot.lichess.events import GameSummary
from bot.model.snapshot import GameView
from bot.policy.slots import Slot, move_rate
from bot.policy.timeouts import back_off_s
from bot.store.games import GameStore, OngoingGame

log = structlog.get_logger()

UNREACHABLE_RETRY_S = 30.0
# A finished game stays on the dashboard for this long, and at most this many do.
JUST_ENDED_S = 30.0
MOST_JUST_ENDED = 3


@dataclass(eq=False, kw_only=True)
class ActiveGames:
    make_session: Callable[[str, bool, Callable[[Game], None]], GameSession]
    correspondence: CorrespondenceQueue
    recorder: Recorder
    notes: GameNotes
    store: GameStore
    clock: Clock
    scope: Scope
    on_first_state: Callable[[Game, str | None], None]  # with the id of the game's arena
    on_change: Callable[[], None]

    def __post_init__(self) -> None:
        self.sessions: dict[str, GameSession] = {}
        self._slots: dict[str, Slot] = {}
        self._arenas: dict[str, str | None] = {}  # by game
        # A late `gameStart` or an old list of games must not open these again.
        self._ended = deque((game.id for game in self.recorder.latest), maxlen=REMEMBERED_GAMES)
        self._unlisted: set[str] = set()
        self._last_views: deque[tuple[float, GameView]] = deque(maxlen=MOST_JUST_ENDED)

    @property
    def just_ended(self) -> tuple[GameView, ...]:
        since = self.clock.now() - JUST_ENDED_S
        return tuple(view for ended_at, view in self._last_views if ended_at > since)

    @property
    def holding_slots(self) -> set[str]:
        return {session.id for session in self.sessions.values() if session.holds_slot}

    @property
    def next_free_slot_in_s(self) -> float:
        """How long until a game in which nothing happens gives up its slot."""
        ends_at = (session.slot_ends_at for session in self.sessions.values() if session.holds_slot)
        return min(ends_at, default=math.inf) - self.clock.now()

    @property
    def is_playing(self) -> bool:
        """Whether leaving now would cost a game, or cut short the end of one."""
        return any(
            session.holds_slot or session.is_leaving or session.may_yet_begin
            for session in self.sessions.values()
        )

    def knows(self, game_id: str) -> bool:
        return game_id in self.sessions or game_id in self.correspondence or game_id in self._ended

    def is_running(self, game_id: str) -> bool:
        session = self.sessions.get(game_id)
        return game_id in self._slots and not (session and session.is_over)

    def is_playing_in(self, arena_id: str) -> bool:
        """A game of the last run counts as that arena's until its stream says otherwise."""
        arenas = (self._arenas.get(game_id, arena_id) for game_id in self.holding_slots)
        return arena_id in arenas

    def slots(self) -> list[Slot]:
        holding = self.holding_slots
        return [
            self._with_move_rate(game_id, slot)
            if game_id in holding
            else replace(slot, is_counted=False)
            for game_id, slot in self._slots.items()
            if self.is_running(game_id)
        ]

    def open_later(self, game_id: str) -> None:
        """Queue a game that is probably over, so that its stream gives its record."""
        self.correspondence.put(game_id, None)
        self.on_change()

    def restore(self, remembered: list[OngoingGame]) -> None:
        """Take up the games of the last run. Their streams will say which are over."""
        for game in remembered:
            if self.knows(game.id):
                continue
            self._slots[game.id] = Slot("", is_bot=True)
            if game.correspondence:
                self.correspondence.put(game.id, game.deadline)
            else:
                self._open(game.id, is_correspondence=False)

    def start(self, game: GameSummary) -> None:
        """Any game that has started is played, whether or not a slot is free."""
        if game.id not in self.sessions and game.id not in self._ended:
            self._take_up(game)
        if session := self.sessions.get(game.id):
            session.note_source(game.source)

    def finish(self, game: GameSummary) -> None:
        """A game with no session is opened for its record, even if its start was missed."""
        self.recorder.note_finish(game)
        self.start(game)
        if self.correspondence.take(game.id):
            self._open(game.id, is_correspondence=True)
        if session := self.sessions.get(game.id):
            session.finish(game)

    def reconcile(self, ongoing: OngoingGames, known_before: set[str]) -> None:
        """`known_before` has the ids of the sessions that are older than the list."""
        for game in sorted(ongoing.games, key=_seconds_left):
            self.start(game)
            self._check_turn(game)
        listed = {game.id for game in ongoing.games}
        unlisted = (known_before & self.sessions.keys()) - listed if ongoing.is_complete else set()
        for game_id in unlisted:
            session = self.sessions[game_id]
            # Only the game's own stream can end its session, unless that stream cannot be had.
            if game_id in self._unlisted and not session.stream.is_current:
                session.leave(SessionEnd.UNREACHABLE)
            session.stream.reopen()
        self._unlisted = unlisted

    def open_next_correspondence(self) -> None:
        sessions = [session for session in self.sessions.values() if session.is_correspondence]
        if game_id := self.correspondence.take_next(sessions):
            self._open(game_id, is_correspondence=True)

    def _note_first_state(self, game: Game) -> None:
        """Only the game's own stream tells whether the opponent is a bot."""
        self._slots[game.id] = Slot(game.opponent.id, game.opponent.is_bot, has_begun=True)
        self._arenas[game.id] = game.setup.tournament_id or self._arenas.get(game.id)
        game.pairing = game.pairing._replace(arena=bool(self._arenas[game.id]))
        self.on_first_state(game, self._arenas[game.id])

    def _with_move_rate(self, game_id: str, slot: Slot) -> Slot:
        """Return the slot with its move rate, which is estimated from our remaining time."""
        if (game := self.sessions[game_id].game) is None:
            return slot
        left_s = game.remaining_ms(game.color, self.clock.now()) / 1000
        return replace(slot, move_rate=move_rate(left_s, game.increment_ms / 1000, slot.is_bot))

    def _take_up(self, game: GameSummary) -> None:
        if not game.bot_compatible:
            log.warning("the Bot API cannot play this game", game=game.id)
            self._ended.append(game.id)
            return
        rate = move_rate(game.seconds_left, increment_s=0)
        self._slots.setdefault(game.id, Slot(game.opponent.id, is_bot=True, move_rate=rate))
        self._arenas.setdefault(game.id, game.tournament_id)
        if game.speed == "correspondence" or (game.id in self.correspondence and not game.speed):
            self.correspondence.note(game)
        else:
            self.correspondence.take(game.id)
            self.store.remember(OngoingGame(game.id, correspondence=False))
            self._open(game.id, is_correspondence=False)

    def _check_turn(self, listed: GameSummary) -> None:
        """A stream can be alive and still have dropped the opponent's move."""
        stream = self.sessions[listed.id].stream if listed.id in self.sessions else None
        if stream and listed.is_my_turn and not (stream.game and stream.game.our_turn):
            stream.reopen()

    def _open(self, game_id: str, is_correspondence: bool) -> None:
        session = self.make_session(game_id, is_correspondence, self._note_first_state)
        self.sessions[game_id] = session
        self.scope.spawn(self._run(session))

    async def _run(self, session: GameSession) -> None:
        end = await self._run_despite_faults(session)
        # After a fault, another session may have taken this one's place.
        last = self.sessions.pop(session.id)
        if end is SessionEnd.FINISHED and (view := last.view()):
            self._last_views.append((self.clock.now(), view))
        if end is not SessionEnd.PARKED:
            self._slots.pop(session.id, None)
            self._arenas.pop(session.id, None)
        if end is SessionEnd.PARKED:
            self.correspondence.put_off(session.id)
        elif end is SessionEnd.UNREACHABLE:
            self.correspondence.put(session.id, None, UNREACHABLE_RETRY_S)
        else:
            self.notes.close(session.id)
        if end in (SessionEnd.REFUSED, SessionEnd.VANISHED):
            self.store.forget(session.id)
        if end in (SessionEnd.FINISHED, SessionEnd.REFUSED):
            self._ended.append(session.id)
        self.on_change()

    async def _run_despite_faults(self, session: GameSession) -> SessionEnd:
        """An error in one game touches no other, and that game gets a new session."""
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
            session = self.make_session(
                session.id, session.is_correspondence, self._note_first_state
            )
            session.note_source(source)
            self.sessions[session.id] = session
            await asyncio.sleep(back_off_s(faults, 0.25, 30, jitter=0))


def _seconds_left(game: GameSummary) -> float:
    return math.inf if game.seconds_left is None else game.seconds_left
