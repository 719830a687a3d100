"""How long to wait for the network, and before trying it again.

`remaining_s` is our clock, or infinity where no clock can run out soon. `jitter` is drawn from
0 to 1 by the caller.
"""

import chess

# Lichess sends a blank line every 7 s, so this is two missed.
LONGEST_SILENCE_S = 16.0

# Lichess allows 30 openings of the event stream in ten minutes: 14 at once and 15 spaced out.
OPENING_BURST = 14
OPENING_INTERVAL_S = 40.0

HURRIED_LOGINS = 60


def _clamp(value: float, least: float, most: float) -> float:
    return max(least, min(value, most))


def back_off_s(failures: int, first_s: float, longest_s: float, jitter: float) -> float:
    """Doubles with each failure after the first. Jitter takes off up to a half."""
    doublings = _clamp(failures - 1, 0, 30)
    return min(first_s * 2.0**doublings, longest_s) * (1 - jitter / 2)


def login_pause_s(failures: int, jitter: float) -> float:
    """Hurries for the first minute or so, in which the last run's games may still be saved."""
    return back_off_s(failures, 0.1, 1 if failures <= HURRIED_LOGINS else 15, jitter)


def game_retry_pause_s(failures: int, remaining_s: float, jitter: float) -> float:
    """Hurries while the clock is short, and relaxes once it must have run out."""
    longest_s = _clamp(remaining_s / 30, 0.4, 5) if remaining_s > 0 else 10
    return back_off_s(failures, 0.1, longest_s, jitter)


def game_silence_s(remaining_s: float, our_turn: bool, lag_s: float) -> float:
    """On a short clock we cannot afford to wait for a keep-alive.

    A dead stream and a thinking opponent look alike, and only a new stream tells them apart.
    """
    if our_turn or remaining_s <= 0:
        return LONGEST_SILENCE_S
    return _clamp(remaining_s / 6, 1.5 + 3 * lag_s, LONGEST_SILENCE_S)


def move_timeout_s(remaining_s: float, lag_s: float) -> float:
    """Long enough for a new TLS connection, and for the half second that the AI holds a move."""
    return _clamp(remaining_s / 20, 1 + 3 * lag_s, 5)


def echo_timeout_s(lag_s: float) -> float:
    """How soon after its answer a move must show on a healthy stream."""
    return 0.5 + 2 * lag_s


def plan_opening(booked_until: float, earliest: float) -> tuple[float, float]:
    """A token bucket: when the event stream may next be opened, and the new `booked_until`."""
    opening = max(earliest, booked_until - (OPENING_BURST - 1) * OPENING_INTERVAL_S)
    return opening, max(booked_until, opening) + OPENING_INTERVAL_S


def is_harmless_twice(board: chess.Board, move: chess.Move) -> bool:
    """Whether a second copy of `move` must be illegal a turn later, its square being empty.

    Only castling in Chess960 can leave a piece there: after g1h1 the king is still on g1.
    """
    after = board.copy(stack=False)
    after.push(move)
    return after.piece_at(move.from_square) is None
