"""Hands each event to its owner, fills free slots, and reconciles with the server."""

import asyncio
import math
from contextlib import suppress
from typing import NoReturn

import structlog

from bot.client import RequestError
from bot.daemon.arena import Arenas
from bot.daemon.backfill import Backfill
from bot.daemon.block_lists import BlockLists
from bot.daemon.fixtures import Fixtures
from bot.daemon.inbox import Inbox
from bot.daemon.ledger import Ledger
from bot.daemon.lobby import Lobby
from bot.daemon.matchmaker import Matchmaker
from bot.daemon.outbox import Outbox
from bot.daemon.recorder import Recorder
from bot.daemon.roster import Roster
from bot.events import (
    AccountEvent,
    Challenge,
    ChallengeClosed,
    ChallengeCreated,
    GameFinish,
    GameStart,
)
from bot.game import GameContext
from bot.policy.boosting import opponents_to_avoid
from bot.policy.patience import GAME_SILENCE_S
from bot.policy.seating import Seating
from bot.records import GameRecord
from bot.snapshot import Mode, Snapshot
from bot.store.store import Store
from bot.tasks import Scope, wait_at_most

log = structlog.get_logger()

FIRST_LIST_WAIT_S = 0.5
RECONCILE_PERIOD_S = 60.0
CATCH_UP_PERIOD_S = 10.0
PAIRING_CHECK_S = 4.0
LONGEST_NAP_S = 10.0
LAST_DECLINES_S = 3.0
# What the records still lack after this is left to the next run.
LAST_RECORDS_S = 10.0


class Dispatcher:
    """It is its parts' `Desk`."""

    def __init__(self, context: GameContext, store: Store) -> None:
        self.context = context
        self.scope = Scope()
        self.mode: Mode = "playing"
        self.ledger = Ledger(store.matches, context.clock)
        self.block_lists = BlockLists(context, self.on_change)
        self._remembered = store.games.ongoing()
        self._changed = asyncio.Event()
        self._has_reconnected = asyncio.Event()
        self._inbox = Inbox(context.client, context.clock, self._dispatch, self._on_stream_open)
        self.recorder = Recorder(context, store, self.scope)
        self._roster = Roster(self, store.games)
        self._backfill = Backfill(context, store, self._roster)
        self._lobby = Lobby(self)
        self._outbox = Outbox(self, store.matches)
        self._matchmaker = Matchmaker(self, self._outbox, store.matches)
        self.fixtures = Fixtures(self, self._outbox, store.orders, self._roster.is_running)
        self.arenas = Arenas(self, store.orders)

    async def run(self) -> None:
        """Returns once the mode is `draining` and the last game is over."""
        await self.scope.run(self._serve())

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        if mode != "playing":
            self._lobby.turn_all_away()
            self._outbox.withdraw()
        self.arenas.review()
        self.on_change()

    def snapshot(self) -> Snapshot:
        context, ledger = self.context, self.ledger
        sessions = self._roster.sessions.values()
        views = (session.view() for session in sessions)
        return Snapshot(
            at=context.clock.wall(),
            account=context.account,
            connected=self._inbox.is_connected,
            mode=self.mode,
            slots=context.config.challenge.concurrency,
            slots_taken=self.seating().slots_taken,
            games=tuple(view for view in views if view),
            correspondence_waiting=len(self._roster.postbox),
            queue=tuple(self.queue()),
            declines=tuple(self._lobby.declines),
            invitations=self._outbox.invitations,
            series=self.fixtures.views(),
            arena=self.arenas.id,
            next_matchmaking_at=self._matchmaker.next_at,
            bot_games=ledger.view(ledger.bot_games),
            challenge_points=ledger.view(ledger.challenges),
            lag_ms=context.lag.budget_ms,
            stuck_games=context.workshop.engines.stuck_games(context.clock.now()),
            cut_off_games=tuple(session.id for session in sessions if session.is_cut_off),
            just_ended=self._roster.just_ended,
        )

    @property
    def may_start_games(self) -> bool:
        is_current = self._inbox.current_from <= self.context.clock.now() + 1e-6
        has_room = self.context.client.budget.has_room
        return self.mode == "playing" and is_current and self.block_lists.are_ready and has_room

    def seating(self) -> Seating:
        owners = (self._roster, self._lobby, self._outbox, self.arenas)
        seats = tuple(seat for owner in owners for seat in owner.seats())
        return Seating(seats, self.ledger.bot_games.left(self.context.clock.wall()))

    def queue(self) -> list[Challenge]:
        return self._lobby.queue

    def has_started(self, game_id: str) -> bool:
        return self._roster.knows(game_id)

    def is_playing_in(self, arena_id: str) -> bool:
        return self._roster.is_playing_in(arena_id)

    def on_arena_game(self, arena_id: str, is_new: bool) -> None:
        self.arenas.note_game(arena_id, is_new)

    def on_end(self, record: GameRecord) -> None:
        self.arenas.note_end(record)
        risky = opponents_to_avoid(self.recorder.latest, record.ended_at)
        if record.rated and record.opponent.lower() in risky:
            message = "one more short rated win over this opponent would look like boosting"
            log.warning(message, game=record.id, opponent=record.opponent)

    async def replay_events(self) -> None:
        await self._inbox.replay()

    async def catch_up(self) -> None:
        """Either source will do: the list of games, or an event stream that has proved alive."""
        since = self.context.clock.now()
        while self._inbox.heard_at <= since:
            if not self.context.client.budget.has_room:
                await asyncio.sleep(1)
            elif await self._reconcile():
                break
            elif self._inbox.heard_at <= since:
                await asyncio.sleep(CATCH_UP_PERIOD_S)
        # If the list had the game, this is where the reservation's cancellation arrives.
        await asyncio.sleep(0)

    def on_change(self) -> None:
        self._changed.set()

    async def _serve(self) -> None:
        self.scope.spawn(self.block_lists.keep_fresh())
        self.recorder.start()
        self.arenas.recall()
        if any(not game.correspondence for game in self._remembered):
            self.context.client.budget.assume_busy_minute()
        # The list has the clocks, so the games of an earlier run open shortest first.
        await asyncio.wait([self.scope.spawn(self._reconcile())], timeout=FIRST_LIST_WAIT_S)
        self._roster.recall(self._remembered)
        self.scope.spawn(self._inbox.follow())
        self.scope.spawn(self.context.client.check_scope())
        self.scope.spawn(self._keep_reconciling())
        self.scope.spawn(self._watch_for_pairings())
        self.scope.spawn(self._backfill.keep_looking())
        while self.mode != "draining" or self._has_obligations:
            self._changed.clear()
            await wait_at_most(self._start_what_is_due(), self._changed)
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_DECLINES_S):
                await self._lobby.finish_declining()
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_RECORDS_S):
                await self.recorder.finish()

    @property
    def _has_obligations(self) -> bool:
        may_get_a_game = (
            self._lobby.seats() or self._outbox.invitations or self.arenas.may_be_paired
        )
        return self._roster.is_playing or bool(may_get_a_game)

    def _start_what_is_due(self) -> float:
        """The operator's games go first, and matchmaking last. Returns the seconds to wait."""
        self.ledger.follow_the_clock()
        replay_s = self._inbox.current_from - self.context.clock.now()
        if 1e-6 < replay_s < math.inf:
            return replay_s
        self.arenas.review()
        self.fixtures.start_what_is_due()
        if self.may_start_games:
            self._lobby.admit()
        if self.mode != "draining":
            self._roster.visit_correspondence()
        self._matchmaker.note_games(self._roster.holding_slots)
        matchmaking_in_s = self._matchmaker.start_if_due()
        visit_in_s, slot_in_s = (
            self._roster.postbox.next_check_in_s,
            self._roster.next_free_slot_in_s,
        )
        return min(LONGEST_NAP_S, visit_in_s, slot_in_s, matchmaking_in_s)

    def _on_stream_open(self) -> None:
        """A long replay drops its first events, which are the most urgent games."""
        if self._inbox.heard_at > -math.inf:
            self._has_reconnected.set()
        self.on_change()

    def _dispatch(self, event: AccountEvent) -> None:
        match event:
            case ChallengeCreated() if event.challenge.challenger.id == self.context.account.id:
                self._outbox.note_echo(event.challenge)
            case ChallengeCreated() if not self._roster.knows(event.challenge.id):
                self._lobby.receive(event)
            case ChallengeClosed():
                self._lobby.drop(event.challenge.id)
                self._outbox.note_closed(event)
            case GameStart():
                self._roster.start(event.game)
                self._close_challenge(event.game.id)
            case GameFinish():
                self._roster.finish(event.game)
                self._close_challenge(event.game.id)
        self.on_change()

    def _close_challenge(self, game_id: str) -> None:
        """A game has the id of the challenge that it came from."""
        self._lobby.drop(game_id)
        self._outbox.note_start(game_id)

    async def _keep_reconciling(self) -> NoReturn:
        while True:
            await wait_at_most(RECONCILE_PERIOD_S, self._has_reconnected)
            self._has_reconnected.clear()
            await self._reconcile()

    async def _watch_for_pairings(self) -> NoReturn:
        """An arena's game is lost in half a minute, which a silent event stream could take."""
        while True:
            await asyncio.sleep(PAIRING_CHECK_S)
            is_silent = self.context.clock.now() - self._inbox.heard_at > GAME_SILENCE_S
            if self.arenas.may_be_paired and (is_silent or not self._inbox.is_connected):
                await self._reconcile(urgent_within_s=PAIRING_CHECK_S)

    async def _reconcile(self, urgent_within_s: float | None = None) -> bool:
        """Whether the look-up worked. A failed one changes nothing."""
        known_before = set(self._roster.sessions)
        try:
            ongoing = await self.context.client.ongoing_games(urgent_within_s)
        except RequestError as error:
            log.warning("the ongoing games could not be listed", error=str(error))
            return False
        self._roster.reconcile(ongoing, known_before)
        for game in ongoing.games:
            self._close_challenge(game.id)
        self._outbox.sweep()
        self.on_change()
        return True
