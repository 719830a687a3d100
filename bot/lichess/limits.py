"""What Lichess offers and allows."""

import re
from collections.abc import Sequence
from typing import TypeVar

Number = TypeVar("Number", int, float)

SPEEDS = ("ultraBullet", "bullet", "blitz", "rapid", "classical", "correspondence")
# Each speed ends where `initial time + 40 * increment` reaches this many seconds.
_SPEED_ENDS_S = (30, 180, 480, 1500, 21600)

INITIAL_TIMES_S = (0, 15, 30, 45, 60, 90, *range(120, 10801, 60))
INCREMENTS_S = range(61)
DAYS_PER_MOVE = (1, 2, 3, 5, 7, 10, 14)
_FRACTIONS = {"¼": "0.25", "½": "0.5", "¾": "0.75", "1/4": "0.25", "1/2": "0.5", "3/4": "0.75"}

MAX_CHAT_CHARACTERS = 140
SHORTEST_NAME, LONGEST_NAME = 2, 20
# Ids and names go into URLs and file names unquoted.
ID_PATTERN = r"^[A-Za-z0-9_-]{1,40}$"
# A player's own address for a game has four more characters.
GAME_ID_LENGTH, FULL_GAME_ID_LENGTH = 8, 12

DAY_S = 86_400
# This limit for one address includes moves and streams. It dates from 2020; today's is unknown.
REQUESTS_A_MINUTE = 180
# After this long, a challenge with a clock leaves its recipient's list, unless it is kept alive.
CHALLENGE_OFFLINE_AFTER_S = 20.0
BOT_GAMES_A_DAY = 100
CHALLENGE_POINTS_A_DAY = 200
CHALLENGE_POINTS_A_MINUTE = 25
POINTS_FOR_A_BOT, POINTS_FOR_A_PERSON = 1, 5


def user_id(name: str) -> str:
    """Return the id for a name, or for the address of a profile."""
    return name.strip().rpartition("/@/")[2].partition("/")[0].removeprefix("@").lower()


def speed_of(initial_s: float, increment_s: float) -> str:
    return SPEEDS[sum(initial_s + 40 * increment_s >= end_s for end_s in _SPEED_ENDS_S)]


def can_be_rated(variant: str, initial_s: float | None, increment_s: float) -> bool:
    """Lichess refuses a rated variant without a clock, and makes one at 0+1 casual in silence."""
    has_rated_clock = initial_s is not None and (initial_s > 0 or increment_s > 1)
    return variant == "standard" or has_rated_clock


def require_offered(value: float, offered: Sequence[Number], unit: str) -> Number:
    """Return the value, or raise `ValueError` with the nearest ones that Lichess takes."""
    if value in offered:
        return offered[offered.index(value)]
    below = [choice for choice in offered if choice < value][-1:]
    above = [choice for choice in offered if choice > value][:1]
    nearest = " or ".join(f"{choice:g}" for choice in below + above or offered[:1])
    shown = value if isinstance(value, int) else f"{value:g}"  # An int may not fit a float.
    raise ValueError(f"Lichess does not take {shown} {unit}; use {nearest}")


def read_clock(text: str) -> tuple[int, int]:
    """Read minutes and increment as players write them, such as 3+2, into seconds.

    Raise `ValueError` for a clock that Lichess does not offer.
    """
    minutes, _, increment = (part.strip() for part in text.replace("|", "+").partition("+"))
    minutes, increment = _FRACTIONS.get(minutes, minutes).replace(",", "."), increment or "0"
    if not re.fullmatch(r"\d{0,6}\.?\d{1,6}\+\d{1,6}", f"{minutes}+{increment}"):
        raise ValueError(f"give minutes and seconds of increment, as in 3+2, not {text!r}")
    return (
        round(60 * require_offered(float(minutes), [s / 60 for s in INITIAL_TIMES_S], "min")),
        require_offered(int(increment), INCREMENTS_S, "s of increment"),
    )


def service_origin(origin: str, service: str) -> str:
    """Return where the explorer or the tablebase is.

    A server other than Lichess stands in for them too, so that its token goes nowhere else.
    """
    return f"https://{service}.lichess.org" if origin == "https://lichess.org" else origin
