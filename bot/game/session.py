"""Follows one game from opening its stream until it ends, or until its stream can be closed."""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from functools import partial

import chess
import structlog

from bot.client import Client, RejectedError
from bot.common.clock import Clock
from bot.common.tasks import Scope
from bot.config import LiveConfig
from bot.engines.books import Books
from bot.engines.external.launcher import Launcher
from bot.engines.pool import EnginePool
from bot.game.advice import Advice
from bot.game.builtin_search import BuiltinSearch
from bot.game.chat import Chat
from bot.game.coach import Coach
from bot.game.external_search import ExternalSearch
from bot.game.move_sources import MoveSources
from bot.game.notes import GameNotes
from bot.game.online_moves import OnlineMoves
from bot.game.player import BotPlayer
from bot.game.record import ending_of, record_of
from bot.game.search import GameSearch
from bot.game.settings import GameConfig
from bot.game.state import Game
from bot.game.stream import GameStream
from bot.game.strengths import Strengths
from bot.lichess.events import Account, Challenge, ChatLine, GameSummary
from bot.model.records import GameRecord, MoveRecord
from bot.model.reports import GameEnded, Listener
from bot.model.snapshot import GameView
from bot.policy.actions import OPENING_PLIES, slot_ends_at

# `gameFinish` can overtake the last state on the game's own stream, which has the last move.
LAST_STATE_WAIT_S = 1.0
LAST_LOOK_S = 4.0
# This is long enough to notice a dead stream and open another.
CUT_OFF_AFTER_S = 30.0
# The opponent in a new correspondence game is probably still at the board for this long.
NEW_FOR_S = 60.0
# An arena allows less than this for a first move.
FIRST_MOVE_S = 60.0
# Lichess's own notices are longer than the lines that it takes from users.
LONGEST_LOGGED_CHAT = 400


class SessionEnd(Enum):
    FINISHED = auto()
    PARKED = auto()  # It is a correspondence game that waits for the opponent.
    UNREACHABLE = auto()  # It seems to be over, and its stream cannot be had for the record.
    REFUSED = auto()  # The Bot API cannot play it.
    VANISHED = auto()  # The server no longer knows it.


@dataclass(eq=False)
class GameSession:
    """Once the stream has stated the game, the session builds the parts that play it."""

    id: str
    seems_correspondence: bool
    on_first_state: Callable[[Game], None]
    _: KW_ONLY
    account: Account
    config: LiveConfig
    client: Client
    clock: Clock
    notes: GameNotes
    strengths: Strengths
    pool: EnginePool
    launcher: Launcher
    books: Books
    coach: Coach
    queue: Callable[[], Sequence[Challenge]]
    report: Listener
    on_change: Callable[[], None]
    after_goodbye: Callable[[Chat], None]
    on_end: Callable[[GameRecord, Sequence[MoveRecord]], None]

    def __post_init__(self) -> None:
        self.stream = GameStream(
            self.id, self.account.id, self.client, self.clock, self._update, self._on_chat
        )
        self.source: str | None = None
        self._log = structlog.get_logger(game=self.id)
        self._scope = Scope()
        self._player: BotPlayer | None = None
        self._chat: Chat | None = None
        self._was_over_at_first = False
        self._finish_event: GameSummary | None = None
        self._end: asyncio.Future[SessionEnd] = asyncio.get_running_loop().create_future()

    @property
    def game(self) -> Game | None:
        return self.stream.game

    @property
    def is_correspondence(self) -> bool:
        return not self.game.has_clock if self.game else self.seems_correspondence

    @property
    def is_leaving(self) -> bool:
        return self._end.done() or self._finish_event is not None

    @property
    def is_over(self) -> bool:
        return self._finish_event is not None or bool(self.game and self.game.is_over)

    @property
    def slot_ends_at(self) -> float:
        if self.is_leaving or self.is_correspondence:
            return -math.inf
        return slot_ends_at(self.game.situation(), self.config.current) if self.game else math.inf

    @property
    def holds_slot(self) -> bool:
        return self.clock.now() + 1e-6 < self.slot_ends_at

    @property
    def may_yet_begin(self) -> bool:
        """An arena's or an organiser's game can await its first moves on a running clock."""
        game = self.game
        if not (game and game.has_clock) or game.is_over or game.clock_runs:
            return False
        return self.clock.now() < game.changed_at + max(game.initial_s, FIRST_MOVE_S)

    @property
    def is_cut_off(self) -> bool:
        """Whether we have long been unable to hear of the game, or to get a move through."""
        undelivered_s = self._player.undelivered_for_s if self._player else 0
        return not self.is_over and max(self.stream.silent_for_s, undelivered_s) > CUT_OFF_AFTER_S

    async def run(self) -> SessionEnd:
        try:
            end = await self._scope.run(self._follow_until_end())
        finally:
            if self._player:
                self._player.search.release_engines()
        if end is not SessionEnd.FINISHED:
            return end
        if not (self.game and self._player and self._chat):
            return SessionEnd.UNREACHABLE
        self._record(self._player)
        if not (self._was_over_at_first and self.game.has_clock):
            await self._chat.say_goodbye()
            self.after_goodbye(self._chat)
        return end

    def note_source(self, source: str | None) -> None:
        is_new, self.source = source != self.source, source
        if is_new and self.game and not self._end.done():
            self._update(self.game)

    def finish(self, event: GameSummary) -> None:
        """The event stream has said that the game is over."""
        if self._finish_event:
            return
        self._finish_event = event
        if self._player:
            self._player.update(is_over=True)
        loop = asyncio.get_running_loop()
        loop.call_later(LAST_STATE_WAIT_S, self.stream.reopen)
        loop.call_later(LAST_STATE_WAIT_S + LAST_LOOK_S, self.leave, SessionEnd.UNREACHABLE)

    def leave(self, end: SessionEnd) -> None:
        if not self._end.done():
            self._end.set_result(end)

    def view(self) -> GameView | None:
        """Return None before the first state, and for a game that is open only for its record."""
        if not self._player or self._was_over_at_first:
            return None
        game, now = self._player.game, self.clock.now()
        strength = self.strengths.of(game)
        return GameView(
            id=self.id,
            color=game.color,
            opponent=game.opponent,
            setup=game.setup,
            strength=strength,
            ply=len(game.moves),
            fen=game.board.fen(),
            last_move=game.moves[-1] if game.moves else None,
            our_ms=round(game.remaining_ms(game.color, now)),
            their_ms=round(game.remaining_ms(not game.color, now)),
            search=self._player.search.current_result(),
            connected=self.stream.is_connected,
            engine=self._player.search.engine_label(strength),
            rules=tuple(self._player.config.settings.rule_labels),
            ending=ending_of(game, self._finish_event) if self.is_over else None,
        )

    async def _follow_until_end(self) -> SessionEnd:
        following = self._scope.spawn(self._follow())
        self._scope.spawn(self.stream.watch_for_missed_moves())
        # The server closes a finished game's stream, which must not be opened again.
        self._end.add_done_callback(lambda _: following.cancel())
        return await self._end

    async def _follow(self) -> None:
        try:
            await self.stream.follow()
        except RejectedError as error:
            self._log.warning("the server will not give this game", error=str(error))
            if self.game and self._finish_event:
                self.leave(SessionEnd.FINISHED)
            else:
                self.leave(SessionEnd.VANISHED if error.is_gone else SessionEnd.REFUSED)

    def _update(self, game: Game) -> None:
        game.source = self.source
        if not self._player:
            self._player, self._chat = self._build_parts(game)
            self._begin(self._player, self._chat)
        self._player.update(self.is_over)
        if game.is_over:
            self.leave(SessionEnd.FINISHED)
        self.on_change()

    def _build_parts(self, game: Game) -> tuple[BotPlayer, Chat]:
        client, clock, notes, pool = self.client, self.clock, self.notes, self.pool
        config, strengths = GameConfig(self.config, game), self.strengths
        builtin = BuiltinSearch(game, config, clock, client.lag, pool)
        external = ExternalSearch(
            game, config, clock, client.lag, pool.cores, self.launcher, self.report
        )
        search = GameSearch(game, config, clock, builtin, external, pool.correspondence_turn)
        online = OnlineMoves(game, self.account, config, client.look_ups, clock)
        player = BotPlayer(
            game=game,
            stream=self.stream,
            sources=MoveSources(game, config, self.books, online, clock),
            search=search,
            notes=notes,
            strengths=strengths,
            config=config,
            client=client,
            clock=clock,
            scope=self._scope,
            report=self.report,
            on_abort_refused=partial(self._update, game),
            on_park=partial(self.leave, SessionEnd.PARKED),
        )
        return player, Chat(
            game=game,
            account=self.account,
            config=config,
            client=client,
            clock=clock,
            notes=notes,
            strengths=strengths,
            search=search,
            advice=Advice(game, self.coach),
            explain=self.pool.explain,
            queue=self.queue,
        )

    def _begin(self, player: BotPlayer, chat: Chat) -> None:
        game = player.game
        self.on_first_state(game)
        self._was_over_at_first = game.is_over
        game.is_new = self.clock.wall() - (game.setup.created_at or 0) < NEW_FOR_S
        if game.is_over or not (game.has_clock or game.our_turn or game.is_new):
            return
        rules = player.config.settings.rule_labels
        self._log.info(
            "playing",
            color=chess.COLOR_NAMES[game.color],
            opponent=game.opponent.label,
            ply=len(game.moves),
            engine=player.search.engine_label(self.strengths.of(game)),
            **{"rules": rules} if rules else {},
        )
        # With rated games in `challenge.modes`, the config has given this warning already.
        is_unannounced = "rated" not in player.config.current.challenge.modes
        if game.setup.rated and is_unannounced and not self.strengths.of(game).is_full:
            self._log.warning("a quick loss in this rated game would look like sandbagging")
        we_have_moved = len(game.moves) >= (OPENING_PLIES if game.our_turn else 1)
        if not we_have_moved and self.notes.note_greeting(game.id):
            self._scope.spawn(chat.say_hello())

    def _record(self, player: BotPlayer) -> None:
        game = player.game
        strength = self.notes.played_strength(game.id) or self.strengths.of(game)
        name, engine = self.account.username, self.notes.played_engine(game.id)
        engine = engine or player.search.engine_label(strength)
        record = record_of(game, self._finish_event, name, strength, engine, self.clock.wall())
        self.on_end(record, self.notes.moves(game))
        self._log.info("game over", result=record.result, status=record.status)
        self.report(GameEnded(game.id, record.result, record.status))

    def _on_chat(self, line: ChatLine) -> None:
        text = line.text[:LONGEST_LOGGED_CHAT]
        self._log.info("chat", room=line.room, user=line.username, text=text)
        if self.game and self._chat and (reply := self._chat.reply_to(line)):
            self._scope.spawn(reply)
            self._update(self.game)
