"""The daemon's state at one moment. It is immutable, so any thread may read it."""

from dataclasses import dataclass

import chess

from bot.events import Account, Challenge, Player
from engine import SearchResult


@dataclass(frozen=True)
class GameView:
    id: str
    color: chess.Color
    opponent: Player
    fen: str
    last_move: chess.Move | None
    our_ms: int
    their_ms: int
    search: SearchResult | None  # the deepest iteration of the latest search
    connected: bool


@dataclass(frozen=True)
class Snapshot:
    account: Account
    connected: bool  # whether the event stream is open and alive
    draining: bool
    slots_taken: int
    games: tuple[GameView, ...]
    correspondence_waiting: int
    queue: tuple[Challenge, ...]
    lag_ms: int
    stuck_games: tuple[str, ...]  # whose search has ignored its limit and the order to stop
