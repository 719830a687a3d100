"""Challenges online bots when the daemon is idle, and remembers how they answered."""

import asyncio
import math
import random
from collections import defaultdict

import structlog

from bot.client import RequestError
from bot.daemon.desk import Desk
from bot.daemon.outbox import Outbox
from bot.events import Account
from bot.invitations import Invitation
from bot.policy.boosting import opponents_to_avoid
from bot.policy.cool_downs import CoolDown, lessons
from bot.policy.matchmaking import Field, draw_invitation, may_challenge, next_challenge_at
from bot.store.matches import MatchStore

log = structlog.get_logger()

# Added to the usual pause, when the list of bots could not be had or held nobody suitable.
FRUITLESS_PAUSE_S = 240.0


class Matchmaker:
    def __init__(self, desk: Desk, outbox: Outbox, store: MatchStore) -> None:
        self._desk = desk
        self._context = desk.context
        self._outbox = outbox
        self._store = store
        self._cool_downs = {(known.bot, known.aspect): known for known in store.cool_downs()}
        self._dice = random.Random(random.getrandbits(64))
        self._games: set[str] = set()
        self._active_at = self._context.clock.now()
        self._tried_at = -math.inf
        self._attempt: asyncio.Task[None] | None = None

    @property
    def next_at(self) -> float | None:
        """The earliest wall time for a challenge, or None if matchmaking is off."""
        settings, ledger = self._context.config.matchmaking, self._desk.ledger
        if not settings.allow_matchmaking:
            return None
        to_wall_s = self._context.clock.wall() - self._context.clock.now()
        idle_at, tried_at = (
            self._active_at + settings.idle_s + to_wall_s,
            self._tried_at + to_wall_s,
        )
        return next_challenge_at(idle_at, tried_at, ledger.bot_games, ledger.challenges)

    def note_games(self, with_a_clock: set[str]) -> None:
        """Idleness counts from the last time that one began or ended."""
        if with_a_clock != self._games:
            self._games, self._active_at = with_a_clock, self._context.clock.now()

    def start_if_due(self) -> float:
        """Returns the seconds until it may be due."""
        if (self._attempt and not self._attempt.done()) or not self._has_room():
            return math.inf
        if (wait_s := (self.next_at or math.inf) - self._context.clock.wall()) > 1e-3:
            return wait_s
        self._attempt = self._desk.scope.spawn(self._try_once())
        return math.inf

    def _has_room(self) -> bool:
        config = self._context.config
        is_wanted = config.matchmaking.allow_matchmaking and self._desk.may_start_games
        return is_wanted and may_challenge(self._desk.seating(), config)

    async def _try_once(self) -> None:
        clock = self._context.clock
        invitation = await self._find_opponent()
        self._tried_at = clock.now() + (0 if invitation else FRUITLESS_PAUSE_S)
        # Somebody may have challenged us while the list was on its way.
        if not (invitation and self._has_room() and self._outbox.has_requests_for(invitation)):
            return
        if self._desk.ledger.affordable_at(invitation) > clock.wall():
            return
        outcome = await self._outbox.send(invitation)
        if outcome.kind == "accepted":
            self._active_at = clock.now()
        self._learn(lessons(invitation, outcome, clock.wall()))

    async def _find_opponent(self) -> Invitation | None:
        context = self._context
        try:
            me, bots = await context.client.account(), await context.client.challenges.online_bots()
        except RequestError as error:
            log.warning("the online bots could not be listed", error=str(error))
            return None
        field = self._field(me, bots)
        invitation = draw_invitation(field, context.config, context.clock.wall(), self._dice)
        if invitation is None:
            log.info("no online bot suits the matchmaking settings", online=len(bots))
        return invitation

    def _field(self, me: Account, bots: list[Account]) -> Field:
        config = self._context.config
        urls = config.matchmaking.online_block_list
        if config.matchmaking.include_challenge_block_list:
            urls += config.challenge.online_block_list
        blocked = {bot.id for bot in bots if self._desk.block_lists.blocks(bot.id, urls)}
        now = self._context.clock.wall()
        self._learn(
            [old.bounded(now) for old in self._cool_downs.values() if old.bounded(now) != old]
        )
        by_bot: defaultdict[str, list[CoolDown]] = defaultdict(list)
        for cool_down in self._cool_downs.values():
            by_bot[cool_down.bot].append(cool_down)
        casual_only = opponents_to_avoid(self._desk.recorder.latest, now)
        return Field(me, bots, blocked, by_bot, self._desk.seating(), casual_only)

    def _learn(self, learnt: list[CoolDown]) -> None:
        now = self._context.clock.wall()
        self._cool_downs = {key: old for key, old in self._cool_downs.items() if old.until > now}
        for cool_down in learnt:
            self._cool_downs[cool_down.bot, cool_down.aspect] = cool_down
            self._store.add_cool_down(cool_down, now)
