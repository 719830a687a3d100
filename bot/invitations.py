"""A challenge of ours."""

from dataclasses import dataclass

from bot.lichess import (
    CHALLENGE_OFFLINE_AFTER_S,
    DAY_S,
    POINTS_FOR_A_BOT,
    POINTS_FOR_A_PERSON,
    can_be_rated,
    speed_of,
)
from bot.records import clock_text

BOT_PATIENCE_S, PERSON_PATIENCE_S = 20.0, 60.0


@dataclass(frozen=True)
class GameTerms:
    """A clock, or days for each move."""

    initial_s: int | None = None
    increment_s: int = 0
    days: int | None = None
    variant: str = "standard"
    rated: bool = False
    color: str = "random"  # ours
    fen: str | None = None

    @property
    def speed(self) -> str:
        if self.initial_s is None:
            return "correspondence"
        return speed_of(self.initial_s, self.increment_s)

    @property
    def can_be_rated(self) -> bool:
        return can_be_rated(self.variant, self.initial_s, self.increment_s)

    @property
    def mode(self) -> str:
        return "rated" if self.rated else "casual"

    @property
    def clock(self) -> str:
        return clock_text(self.initial_s, self.increment_s, self.days)

    def __str__(self) -> str:
        return f"{self.clock} {self.mode} {self.variant}"


@dataclass(frozen=True)
class Invitation:
    opponent: str  # an id
    is_bot: bool
    terms: GameTerms

    @property
    def points(self) -> int:
        """What it costs of Lichess's limits on challenges."""
        return POINTS_FOR_A_BOT if self.is_bot else POINTS_FOR_A_PERSON

    @property
    def awaits_by_post(self) -> bool:
        return self.terms.days is not None and not self.is_bot

    @property
    def patience_s(self) -> float:
        """How long it waits for an answer."""
        if self.awaits_by_post:
            return DAY_S
        return BOT_PATIENCE_S if self.is_bot else PERSON_PATIENCE_S

    @property
    def needs_keeping_alive(self) -> bool:
        return self.terms.initial_s is not None and self.patience_s > CHALLENGE_OFFLINE_AFTER_S
