"""How long to wait for the network, and before trying it again.

`remaining_s` is our clock, or infinity where no clock can run out soon. `jitter` is drawn from
0 to 1 by the caller.
"""

import chess

from bot.policy.token_bucket import TokenBucket

# Lichess sends a keep-alive every 7 s. A game's stream may miss one, and the event stream two.
GAME_SILENCE_S = 10.0
LONGEST_SILENCE_S = 16.0

# Lichess allows 30 openings of the event stream in ten minutes: 14 at once and 15 spaced out.
EVENT_STREAM_OPENINGS = TokenBucket(burst=14, interval_s=40)
# All games share this allowance for asking whose turn it is.
TURN_CHECKS = TokenBucket(burst=5, interval_s=4)
# Lichess reads a game before it subscribes to it, so a new stream can miss a move in between.
FIRST_TURN_CHECK_S = 5.0

HURRIED_LOGINS = 60


def _clamp(value: float, least: float, most: float) -> float:
    return max(least, min(value, most))


def back_off_s(failures: int, first_s: float, longest_s: float, jitter: float) -> float:
    """The pause doubles with each failure after the first. Jitter takes off up to a half."""
    doublings = _clamp(failures - 1, 0, 30)
    return min(first_s * 2.0**doublings, longest_s) * (1 - jitter / 2)


def login_pause_s(failures: int, jitter: float) -> float:
    """Pauses stay short for about a minute, in which the last run's games can still be saved."""
    return back_off_s(failures, 0.1, 1 if failures <= HURRIED_LOGINS else 15, jitter)


def game_retry_pause_s(
    failures: int, remaining_s: float, is_rate_limited: bool, jitter: float
) -> float:
    """Pauses are short while our clock is short, and longer once it must have run out.

    `is_rate_limited` is true after a 429, or when the limit on requests is near.
    """
    if is_rate_limited:
        longest_s = _clamp(remaining_s / 3, 1, 8) if remaining_s > 0 else 10
        return back_off_s(failures, 0.5, longest_s, jitter=0)
    longest_s = _clamp(remaining_s / 30, 0.4, 5) if remaining_s > 0 else 10
    return back_off_s(failures, 0.1, longest_s, jitter)


def game_opening_s(remaining_s: float, lag_s: float) -> float:
    """Return how long a game's stream may take to open, and then to state the game."""
    if remaining_s <= 0:
        return LONGEST_SILENCE_S
    return _clamp(remaining_s / 6, 1.5 + 3 * lag_s, LONGEST_SILENCE_S)


def turn_check_s(remaining_s: float) -> float:
    """Return the silence on the opponent's move after which we ask whose turn it is.

    Between two keep-alives a dead stream and a thinking opponent look alike. With more than 14 s on
    our clock the next keep-alive comes first, so nothing is asked.
    """
    return max(remaining_s / 2, 1)


def move_timeout_s(remaining_s: float, lag_s: float) -> float:
    """The least value covers a TLS handshake, and the half second that the AI holds a move."""
    return _clamp(remaining_s / 20, 1 + 3 * lag_s, 5)


def echo_timeout_s(lag_s: float) -> float:
    """Return how soon after its answer a move must show on a healthy stream."""
    return 0.5 + 2 * lag_s


def is_harmless_twice(board: chess.Board, move: chess.Move) -> bool:
    """Return whether a second copy of `move` must be illegal a turn later.

    That is so if its starting square is then empty. Only castling in Chess960 can leave a piece
    there: after g1h1 the king is still on g1. A drop has no such square, and can be legal again.
    """
    after = board.copy(stack=False)
    after.push(move)
    return not move.drop and after.piece_at(move.from_square) is None
