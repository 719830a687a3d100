"""Builds the parts that play for one account, hands each event to its part, and fills the slots."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import structlog

from bot.analysis.process import SharedWorker
from bot.client import Client, OngoingGames
from bot.common.clock import Clock
from bot.common.tasks import Scope, give_up_after, wait_at_most
from bot.config import LiveConfig
from bot.daemon.active_games import ActiveGames
from bot.daemon.backfill import Backfill
from bot.daemon.challenges.admission import Admission
from bot.daemon.challenges.arena_player import ArenaPlayer
from bot.daemon.challenges.arenas import Arenas
from bot.daemon.challenges.block_lists import BlockLists
from bot.daemon.challenges.incoming import IncomingChallenges
from bot.daemon.challenges.matchmaking import Matchmaker
from bot.daemon.challenges.outgoing import OutgoingChallenges
from bot.daemon.challenges.quotas import Quotas
from bot.daemon.challenges.series import SeriesRunner
from bot.daemon.correspondence import CorrespondenceQueue
from bot.daemon.event_stream import EventStream
from bot.daemon.reconciler import Reconciler
from bot.daemon.recorder import Recorder
from bot.daemon.reviews import Reviews
from bot.engines.books import Books
from bot.engines.external.launcher import Launcher
from bot.engines.pool import EnginePool
from bot.game.coach import Coach
from bot.game.notes import GameNotes
from bot.game.session import GameSession
from bot.game.state import Game
from bot.game.strengths import Strengths
from bot.lichess import events as lichess
from bot.model.records import GameRecord, MoveRecord
from bot.model.reports import Listener
from bot.model.snapshot import Mode, Snapshot
from bot.policy.boosting import opponents_to_avoid
from bot.store.store import Store

log = structlog.get_logger()

FIRST_LIST_WAIT_S = 0.5
LONGEST_SLEEP_S = 10.0
LAST_DECLINES_S = 3.0
# What the records still lack after this is left to the next run.
LAST_RECORDS_S = 10.0
LAST_REVIEWS_S = 10.0


@dataclass(eq=False)
class Dispatcher:
    account: lichess.Account
    config: LiveConfig
    client: Client
    clock: Clock
    store: Store
    pool: EnginePool
    launcher: Launcher
    books: Books
    worker: SharedWorker
    report: Listener

    def __post_init__(self) -> None:
        """Each part is given only parts that are built before it. Events go up by callbacks."""
        self._scope = Scope()
        self._changed = asyncio.Event()
        self._remembered = self.store.games.ongoing()
        self._events = EventStream(self.client, self.clock, self._dispatch, self.on_change)
        self._build_games()
        self._build_challenges()

    async def run(self) -> None:
        """Return once the mode is `draining` and the last game is over."""
        await self._scope.run(self._serve())

    def on_change(self) -> None:
        """Wake the main loop, since something may have become due."""
        self._changed.set()

    def set_mode(self, mode: Mode) -> None:
        self._admission.mode = mode
        if mode != "playing":
            self._incoming.decline_all()
            self._outgoing.withdraw()
        self.arenas.review()
        self.on_change()

    def block(self, user_id: str) -> None:
        """A game that has begun is played out."""
        self.store.people.block(user_id)
        self.series.stop(user_id)
        self._incoming.judge_again()

    def snapshot(self) -> Snapshot:
        quotas, sessions = self._quotas, self.games.sessions.values()
        return Snapshot(
            at=self.clock.wall(),
            account=self.account,
            connected=self._events.is_connected,
            mode=self._admission.mode,
            slots=self.config.current.challenge.concurrency,
            slots_taken=self._admission.slots().taken,
            games=tuple(filter(None, (session.view() for session in sessions))),
            correspondence_waiting=len(self.games.correspondence),
            queue=tuple(self._incoming.queue),
            declines=tuple(self._incoming.declines),
            outgoing=self._outgoing.unanswered,
            series=self.series.views(),
            arena=self.arenas.id,
            next_matchmaking_at=self._matchmaker.next_at,
            bot_games=quotas.view(quotas.bot_games),
            challenge_points=quotas.view(quotas.challenges),
            lag_ms=self.client.lag.estimate_ms,
            stuck_games=self.pool.stuck_games(self.clock.now()),
            cut_off_games=tuple(session.id for session in sessions if session.is_cut_off),
            just_ended=self.games.just_ended,
            engine_failures=tuple(self.launcher.failures),
            blocked=tuple(sorted(self.store.people.blocked)),
        )

    def _build_games(self) -> None:
        config, client, clock, store = self.config, self.client, self.clock, self.store
        self._notes = GameNotes(store.games)
        self._recorder = Recorder(store, config, client, self._scope)
        coach = Coach(self.worker, self.pool.cores)
        self._reviews = Reviews(coach, client, self._scope)
        make_session = partial(
            GameSession,
            account=self.account,
            config=config,
            client=client,
            clock=clock,
            notes=self._notes,
            strengths=Strengths(self._notes, store.people, config),
            pool=self.pool,
            launcher=self.launcher,
            books=self.books,
            coach=coach,
            after_goodbye=self._reviews.offer,
            queue=lambda: self._incoming.queue,
            report=self.report,
            on_change=self.on_change,
            on_end=self._on_game_end,
        )
        self.games = ActiveGames(
            make_session=make_session,
            correspondence=CorrespondenceQueue(store.games, config, client.rate_limit, clock),
            recorder=self._recorder,
            notes=self._notes,
            store=store.games,
            clock=clock,
            scope=self._scope,
            on_first_state=self._on_first_state,
            on_change=self.on_change,
        )
        self._reconciler = Reconciler(self.games, self._events, client, clock, self._on_list)
        self._backfill = Backfill(self.account, self.games, store, client, clock)

    def _build_challenges(self) -> None:
        config, client, clock, store = self.config, self.client, self.clock, self.store
        games, reconciler, events = self.games, self._reconciler, self._events
        scope, changed, api = self._scope, self.on_change, client.challenges
        self._quotas = quotas = Quotas(store.matchmaking, clock)
        self.block_lists = block_lists = BlockLists(
            config, client.look_ups, store.people.blocked, changed
        )
        admission = Admission(config, events, block_lists, quotas, client.rate_limit, clock)
        self._admission = admission
        self._incoming: IncomingChallenges = IncomingChallenges(
            admission,
            quotas,
            block_lists,
            events,
            reconciler,
            self._notes,
            config,
            api,
            clock,
            scope,
            changed,
        )
        self._outgoing = outgoing = OutgoingChallenges(
            admission, quotas, games, reconciler, store.matchmaking, api, scope, changed
        )
        self._matchmaker = Matchmaker(
            admission,
            quotas,
            block_lists,
            outgoing,
            self._recorder,
            store.matchmaking,
            config,
            client,
            clock,
            scope,
        )
        self.series = SeriesRunner(
            self.account,
            admission,
            quotas,
            outgoing,
            games,
            store.schedule,
            config,
            clock,
            scope,
            changed,
        )
        make_player = partial(
            ArenaPlayer, admission, games, reconciler, config, client, clock, changed
        )
        self.arenas = Arenas(make_player, store.schedule, config, client, clock, scope, changed)
        admission.slot_holders += [
            games.slots,
            self._incoming.slots,
            outgoing.slots,
            self.arenas.slots,
        ]

    async def _serve(self) -> None:
        spawn = self._scope.spawn
        spawn(self.block_lists.keep_fresh())
        self._recorder.start()
        self.arenas.restore()
        if any(not game.correspondence for game in self._remembered):
            self.client.rate_limit.assume_busy_minute()
        # The list has the clocks, so the games of an earlier run open shortest first.
        await asyncio.wait([spawn(self._reconciler.reconcile())], timeout=FIRST_LIST_WAIT_S)
        self.games.restore(self._remembered)
        spawn(self._events.follow())
        spawn(self.client.check_scope())
        spawn(self._reconciler.keep_reconciling())
        spawn(self._reconciler.watch_for_pairings(lambda: self.arenas.may_be_paired))
        spawn(self._backfill.keep_looking())
        while self._admission.mode != "draining" or self._has_or_may_get_games:
            self._changed.clear()
            await wait_at_most(self._start_what_is_due(), self._changed)
        await give_up_after(LAST_DECLINES_S, self._incoming.finish_declining())
        await give_up_after(LAST_RECORDS_S, self._recorder.finish())
        await give_up_after(LAST_REVIEWS_S, self._reviews.finish())

    @property
    def _has_or_may_get_games(self) -> bool:
        has_challenges = bool(self._incoming.slots() or self._outgoing.unanswered)
        return self.games.is_playing or has_challenges or self.arenas.may_be_paired

    def _start_what_is_due(self) -> float:
        """Start the operator's games first and matchmaking last. Return the seconds to wait."""
        self._quotas.correct_future_dates()
        replay_s = self._events.current_from - self.clock.now()
        if 1e-6 < replay_s < math.inf:
            return replay_s
        self.arenas.review()
        self.series.start_what_is_due()
        if self._admission.is_open:
            self._incoming.admit()
        if self._admission.mode != "draining":
            self.games.open_next_correspondence()
        self._matchmaker.note_games(self.games.holding_slots)
        return min(
            LONGEST_SLEEP_S,
            self._matchmaker.start_if_due(),
            self.games.correspondence.next_check_in_s,
            self.games.next_free_slot_in_s,
        )

    def _dispatch(self, event: lichess.AccountEvent) -> None:
        match event:
            case lichess.ChallengeCreated() if event.challenge.challenger.id == self.account.id:
                self._outgoing.note_echo(event.challenge)
            case lichess.ChallengeCreated() if not self.games.knows(event.challenge.id):
                self._incoming.receive(event)
            case lichess.ChallengeClosed():
                self._incoming.drop(event.challenge.id)
                self._outgoing.note_closed(event)
            case lichess.GameStart():
                self.games.start(event.game)
                self._close_challenge(event.game.id)
            case lichess.GameFinish():
                self.games.finish(event.game)
                self._close_challenge(event.game.id)
        self.on_change()

    def _close_challenge(self, game_id: str) -> None:
        """A game has the id of the challenge that it came from."""
        self._incoming.drop(game_id)
        self._outgoing.note_start(game_id)

    def _on_list(self, ongoing: OngoingGames) -> None:
        for game in ongoing.games:
            self._close_challenge(game.id)
        self._outgoing.cancel_leftovers()
        self.on_change()

    def _on_first_state(self, game: Game, arena_id: str | None) -> None:
        if arena_id and not game.is_over:
            self.arenas.note_game(arena_id, is_new=not game.clock_runs)
        if game.opponent.is_bot:
            self._quotas.count_bot_game(game.id, game.setup.created_at)

    def _on_game_end(self, record: GameRecord, moves: Sequence[MoveRecord]) -> None:
        self._recorder.add(record, moves)
        self.arenas.note_end(record)
        risky = opponents_to_avoid(self._recorder.latest, record.ended_at)
        if record.rated and record.opponent.lower() in risky:
            message = "one more short rated win over this opponent would look like boosting"
            log.warning(message, game=record.id, opponent=record.opponent)
