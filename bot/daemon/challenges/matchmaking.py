"""Challenges online bots when the daemon is idle, and remembers how they answered."""

import asyncio
import math
import random
from collections import defaultdict
from dataclasses import dataclass
from functools import partial

import structlog

from bot.client import Client, RequestError
from bot.common.clock import Clock
from bot.common.tasks import Scope
from bot.config import LiveConfig
from bot.daemon.challenges.admission import Admission
from bot.daemon.challenges.block_lists import BlockLists
from bot.daemon.challenges.outgoing import OutgoingChallenges
from bot.daemon.challenges.quotas import Quotas
from bot.daemon.recorder import Recorder
from bot.lichess.events import Account
from bot.model.challenges import OutgoingChallenge
from bot.policy.boosting import opponents_to_avoid
from bot.policy.cool_downs import CoolDown, cool_downs_after
from bot.policy.matchmaking import Candidates, may_challenge, next_challenge_at, pick_challenge
from bot.policy.pairings import can_offer
from bot.store.matchmaking import MatchmakingStore

log = structlog.get_logger()

# This is added to the usual pause when the list of bots failed or held nobody suitable.
NO_OPPONENT_PAUSE_S = 240.0


@dataclass(eq=False)
class Matchmaker:
    admission: Admission
    quotas: Quotas
    block_lists: BlockLists
    outgoing: OutgoingChallenges
    recorder: Recorder
    store: MatchmakingStore
    config: LiveConfig
    client: Client
    clock: Clock
    scope: Scope

    def __post_init__(self) -> None:
        self._cool_downs = {(known.bot, known.aspect): known for known in self.store.cool_downs()}
        self._rng = random.Random(random.getrandbits(64))
        self._games: set[str] = set()
        self._active_at = self.clock.now()
        self._tried_at = -math.inf
        self._attempt: asyncio.Task[None] | None = None

    @property
    def next_at(self) -> float | None:
        """This is the earliest wall time for a challenge, or None if matchmaking is off."""
        settings, quotas = self.config.current.matchmaking, self.quotas
        if not settings.allow_matchmaking:
            return None
        to_wall_s = self.clock.wall() - self.clock.now()
        idle_at, tried_at = (
            self._active_at + settings.idle_s + to_wall_s,
            self._tried_at + to_wall_s,
        )
        return next_challenge_at(idle_at, tried_at, quotas.bot_games, quotas.challenges)

    def note_games(self, with_a_clock: set[str]) -> None:
        """The bot counts as idle from the last time that a game with a clock began or ended."""
        if with_a_clock != self._games:
            self._games, self._active_at = with_a_clock, self.clock.now()

    def start_if_due(self) -> float:
        """Start an attempt if one is due. Otherwise return the seconds until one may be."""
        if (self._attempt and not self._attempt.done()) or not self._has_room():
            return math.inf
        if (wait_s := (self.next_at or math.inf) - self.clock.wall()) > 1e-3:
            return wait_s
        self._attempt = self.scope.spawn(self._try_once())
        return math.inf

    def _has_room(self) -> bool:
        config = self.config.current
        is_wanted = config.matchmaking.allow_matchmaking and self.admission.is_open
        return is_wanted and may_challenge(self.admission.slots(), config)

    async def _try_once(self) -> None:
        clock = self.clock
        challenge = await self._find_opponent()
        self._tried_at = clock.now() + (0 if challenge else NO_OPPONENT_PAUSE_S)
        # Somebody may have challenged us while the list was on its way.
        if not (challenge and self._has_room() and self.outgoing.has_requests_for(challenge)):
            return
        if self.quotas.affordable_at(challenge) > clock.wall():
            return
        outcome = await self.outgoing.send(challenge)
        if outcome.kind == "accepted":
            self._active_at = clock.now()
        self._learn(cool_downs_after(challenge, outcome, clock.wall()))

    async def _find_opponent(self) -> OutgoingChallenge | None:
        try:
            me, bots = await self.client.account(), await self.client.challenges.online_bots()
        except RequestError as error:
            log.warning("the online bots could not be listed", error=str(error))
            return None
        candidates = self._candidates(me, bots)
        challenge = pick_challenge(candidates, self.config.current, self.clock.wall(), self._rng)
        if challenge is None:
            log.info("no online bot suits the matchmaking settings", online=len(bots))
        return challenge

    def _candidates(self, me: Account, bots: list[Account]) -> Candidates:
        config = self.config.current
        urls = config.matchmaking.online_block_list
        if config.matchmaking.include_challenge_block_list:
            urls += config.challenge.online_block_list
        blocked = {bot.id for bot in bots if self.block_lists.blocks(bot.id, urls)}
        blocked.update(self.block_lists.by_operator)
        now = self.clock.wall()
        self._learn(
            [old.bounded(now) for old in self._cool_downs.values() if old.bounded(now) != old]
        )
        by_bot: defaultdict[str, list[CoolDown]] = defaultdict(list)
        for cool_down in self._cool_downs.values():
            by_bot[cool_down.bot].append(cool_down)
        casual_only = opponents_to_avoid(self.recorder.latest, now)
        can_play = partial(can_offer, self.config)
        return Candidates(me, bots, blocked, by_bot, self.admission.slots(), casual_only, can_play)

    def _learn(self, learnt: list[CoolDown]) -> None:
        now = self.clock.wall()
        self._cool_downs = {key: old for key, old in self._cool_downs.items() if old.until > now}
        for cool_down in learnt:
            self._cool_downs[cool_down.bot, cool_down.aspect] = cool_down
            self.store.add_cool_down(cool_down, now)
