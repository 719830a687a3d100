"""The daemon's state at one moment. It is immutable, so any thread may read it.

Moments are wall times.
"""

from dataclasses import dataclass
from typing import Literal

import chess

from bot.lichess.events import Account, Challenge, GameFull, Player
from bot.model.challenges import OutgoingChallenge
from bot.model.records import Ending
from bot.model.reports import EngineFailed
from bot.model.strength import Strength
from engine import SearchResult

Mode = Literal["playing", "paused", "draining"]


@dataclass(frozen=True)
class GameView:
    id: str
    color: chess.Color
    opponent: Player
    setup: GameFull  # the variant, the clock and the players, as first stated
    strength: Strength
    ply: int
    fen: str
    last_move: chess.Move | None
    our_ms: int
    their_ms: int
    search: SearchResult | None  # of this position, or the one that found our last move
    connected: bool
    engine: str
    rules: tuple[str, ...]  # the labels of those that apply
    ending: Ending | None = None


@dataclass(frozen=True)
class DeclinedChallenge:
    at: float
    challenge: Challenge
    reason: str  # as told to the challenger
    cause: str  # a key of the config, or a few words
    rule: str | None  # the label of the one that sets that key


@dataclass(frozen=True)
class QuotaView:
    left: int
    most: int
    renews_at: float | None  # when there is next more left, unless it is full


@dataclass(frozen=True)
class SeriesView:
    challenge: OutgoingChallenge
    started: int
    games: int


@dataclass(frozen=True)
class Snapshot:
    at: float
    account: Account
    connected: bool  # whether the event stream is open and alive
    mode: Mode
    slots: int
    slots_taken: int
    games: tuple[GameView, ...]
    correspondence_waiting: int
    queue: tuple[Challenge, ...]  # in the order of service
    declines: tuple[DeclinedChallenge, ...]  # the latest ones, oldest first
    outgoing: tuple[OutgoingChallenge, ...]  # our challenges that await an answer
    series: tuple[SeriesView, ...]
    arena: str | None
    next_matchmaking_at: float | None  # at the earliest; None if it is off
    bot_games: QuotaView
    challenge_points: QuotaView
    lag_ms: int
    stuck_games: tuple[str, ...]  # whose search has ignored its limit and the order to stop
    cut_off_games: tuple[str, ...] = ()  # whose stream or move has long been failing
    just_ended: tuple[GameView, ...] = ()  # no longer among `games`
    engine_failures: tuple[EngineFailed, ...] = ()  # the latest ones, oldest first
    blocked: tuple[str, ...] = ()  # by `zeitnot block`

    @property
    def problems(self) -> list[str]:
        """The list is empty when the daemon is doing its job."""
        stream = [] if self.connected else ["the event stream is down"]
        stuck = [f"game {game_id} is stuck in a search" for game_id in self.stuck_games]
        cut_off = [f"game {game_id} is cut off from the server" for game_id in self.cut_off_games]
        return stream + stuck + cut_off
