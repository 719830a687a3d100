"""What a game needs from the bot next: a move, an abort, a claim, or nothing.

If the next action is the one already under way, it goes on. Otherwise that one is cancelled, and
the new one starts. So an offer or a repeated state never causes a second move, and a takeback or
the end of the game drops a search whose position is gone.
"""

import math
from dataclasses import dataclass

import chess

from bot.config import Config
from bot.model.records import Result

# Until both sides have moved, no clock runs and the game can be aborted.
OPENING_PLIES = 2
# Each `!wait` delays the abort by `WAIT_S`, and all together by at most `LONGEST_WAIT_S`.
WAIT_S, LONGEST_WAIT_S = 60.0, 300.0
# Lichess looks at the clocks every 7 s. A game that outlasts its flag by this long is stuck.
FLAG_OVERDUE_S = 30.0


@dataclass(frozen=True)
class Situation:
    moves: tuple[chess.Move, ...]
    changed_at: float  # when `moves` last changed, or was first seen
    is_over: bool
    is_playable: bool  # whether we know its variant
    our_turn: bool
    has_clock: bool
    expects_reply: bool  # because we moved in this session, or the game has just begun
    is_abortable: bool  # whether we would abort it for want of a first move
    their_flag_at: float  # when the opponent's clock runs out, if it is running
    wait_asked_at: float | None  # when the opponent last asked us not to abort
    claimable_at: float | None  # when the opponent will have been gone for long enough


@dataclass(frozen=True)
class PlayMove:
    after: tuple[chess.Move, ...]


@dataclass(frozen=True)
class Abort:
    at: float


@dataclass(frozen=True)
class ClaimVictory:
    at: float


@dataclass(frozen=True)
class Park:
    """Close the stream of a correspondence game until it is our move again."""

    at: float


@dataclass(frozen=True)
class Resign:
    pass


Action = PlayMove | Abort | ClaimVictory | Park | Resign | None


def next_action(game: Situation, config: Config) -> Action:
    if game.is_over:
        return None
    if not game.is_playable:
        return Resign()
    if game.our_turn:
        return PlayMove(game.moves)
    if len(game.moves) < OPENING_PLIES and game.is_abortable:
        return Abort(abort_at(game, config))
    if not game.has_clock:
        stay_s = config.correspondence.disconnect_time if game.expects_reply else 0
        return Park(game.changed_at + stay_s)
    if game.claimable_at is not None:
        return ClaimVictory(game.claimable_at)
    return None


def abort_at(game: Situation, config: Config) -> float:
    usual = game.changed_at + config.abort_time
    if game.wait_asked_at is None:
        return usual
    return max(usual, min(game.wait_asked_at + WAIT_S, usual + LONGEST_WAIT_S))


def slot_ends_at(game: Situation, config: Config) -> float:
    """Return when the game stops counting towards `concurrency`, if nothing happens in it."""
    if game.is_over or not (game.has_clock and game.is_playable):
        return -math.inf
    if game.our_turn:
        return math.inf
    if len(game.moves) >= OPENING_PLIES:
        return game.their_flag_at + FLAG_OVERDUE_S
    return math.inf if game.is_abortable else abort_at(game, config)


def result_for(color: chess.Color, status: str, winner: str | None) -> Result:
    if winner:
        return "win" if winner == chess.COLOR_NAMES[color] else "loss"
    if status in ("aborted", "noStart"):
        return "aborted"
    drawn = ("draw", "stalemate", "timeout", "outoftime", "insufficientMaterialClaim")
    return "draw" if status in drawn else "unknown"
