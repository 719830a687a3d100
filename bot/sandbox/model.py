"""Users, the terms of a game, and challenges."""

from dataclasses import dataclass
from typing import Any, Literal

Json = dict[str, Any]

OFFLINE_AFTER_S = 20.0

_SPEED_BOUNDS = {"ultraBullet": 30, "bullet": 180, "blitz": 480, "rapid": 1500, "classical": 21600}


class RefusalError(Exception):
    """What Lichess would answer with an error status."""

    def __init__(self, message: str, status: int = 400, **fields: object) -> None:
        super().__init__(message)
        self.status = status
        self.body = {"error": message, **fields}


@dataclass(frozen=True)
class User:
    """Without a name, it is the AI if it has a level and otherwise an anonymous person."""

    name: str = ""
    title: str | None = None
    rating: int = 1500
    ai_level: int | None = None
    unplayed: tuple[str, ...] = ()  # speeds and variants

    @property
    def id(self) -> str:
        return self.name.lower()

    @property
    def is_bot(self) -> bool:
        return self.title == "BOT"


@dataclass(frozen=True)
class Terms:
    """With neither `limit_s` nor `days`, the game is unlimited."""

    limit_s: int | None = 180
    increment_s: int = 0
    days: int | None = None
    variant: str = "standard"
    fen: str | None = None
    rated: bool = False
    arena: str = ""  # In one, a game cannot be aborted, and a first move has a time limit.
    by_organiser: bool = False  # a bulk pairing, whose clocks `Game.start_clocks` starts

    @property
    def estimate_s(self) -> int | None:
        return None if self.limit_s is None else self.limit_s + 40 * self.increment_s

    @property
    def speed(self) -> str:
        if (estimate_s := self.estimate_s) is None:
            return "correspondence"
        fitting = (speed for speed, bound in _SPEED_BOUNDS.items() if estimate_s < bound)
        return next(fitting, "correspondence")

    @property
    def suits_bots(self) -> bool:
        return self.speed != "ultraBullet"


@dataclass
class Challenge:
    id: str
    challenger: User
    challenged: User
    terms: Terms
    color: Literal["white", "black"]  # the challenger's
    status: Literal["created", "canceled", "declined", "accepted"] = "created"
    decline_reason: str | None = None
    rematch_of: str | None = None
    # The challenger's page or stream has been closed since then. The challenge can still be
    # accepted.
    unattended_since: float | None = None

    def is_offline(self, now: float) -> bool:
        since, has_clock = self.unattended_since, self.terms.limit_s is not None
        return has_clock and since is not None and now >= since + OFFLINE_AFTER_S
