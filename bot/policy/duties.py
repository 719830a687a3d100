"""The one thing that a game needs from us at each moment.

A duty is a value. While new events give an equal duty, the work on it goes on undisturbed; when
they give another, that work is cancelled. So an offer or a repeated state never causes a second
move, and a takeback or the end of the game drops a search whose position is gone.
"""

from dataclasses import dataclass

import chess

from bot.config import Config
from bot.records import Result

# Until both sides have moved, no clock runs and the game can be aborted.
OPENING_PLIES = 2
# What each `!wait` buys, and the most that they buy together.
WAIT_S, LONGEST_WAIT_S = 60.0, 300.0


@dataclass(frozen=True)
class Situation:
    moves: tuple[chess.Move, ...]
    changed_at: float  # when `moves` last changed, or was first seen
    is_over: bool
    is_playable: bool  # whether we know the variant's rules
    our_turn: bool
    has_clock: bool
    we_just_moved: bool  # in this visit, as opposed to an earlier one
    abort_refused: bool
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


Duty = PlayMove | Abort | ClaimVictory | Park | Resign | None


def next_duty(game: Situation, config: Config) -> Duty:
    if game.is_over:
        return None
    if not game.is_playable:
        return Resign()
    if game.our_turn:
        return PlayMove(game.moves)
    if len(game.moves) < OPENING_PLIES and not game.abort_refused:
        return Abort(abort_at(game, config))
    if not game.has_clock:
        stay_s = config.correspondence.disconnect_time if game.we_just_moved else 0
        return Park(game.changed_at + stay_s)
    if game.claimable_at is not None:
        return ClaimVictory(game.claimable_at)
    return None


def abort_at(game: Situation, config: Config) -> float:
    usual = game.changed_at + config.abort_time
    if game.wait_asked_at is None:
        return usual
    return max(usual, min(game.wait_asked_at + WAIT_S, usual + LONGEST_WAIT_S))


def holds_slot(game: Situation) -> bool:
    """Whether the game counts towards `concurrency`."""
    is_dormant = game.abort_refused and not game.our_turn
    return game.has_clock and game.is_playable and not game.is_over and not is_dormant


def result_for(color: chess.Color, status: str, winner: str | None) -> Result:
    if winner:
        return "win" if winner == chess.COLOR_NAMES[color] else "loss"
    if status in ("aborted", "noStart"):
        return "aborted"
    drawn = ("draw", "stalemate", "timeout", "outoftime", "insufficientMaterialClaim")
    return "draw" if status in drawn else "unknown"
