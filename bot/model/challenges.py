"""A challenge that the bot sends, and the terms of its game."""

from dataclasses import dataclass

from bot.common.text import clock_text
from bot.lichess.limits import (
    CHALLENGE_OFFLINE_AFTER_S,
    DAY_S,
    POINTS_FOR_A_BOT,
    POINTS_FOR_A_PERSON,
    can_be_rated,
    speed_of,
)

BOT_TIMEOUT_S, PERSON_TIMEOUT_S = 20.0, 60.0


@dataclass(frozen=True)
class GameTerms:
    """A game has either a clock or days for each move."""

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
class OutgoingChallenge:
    opponent: str  # an id
    is_bot: bool
    terms: GameTerms

    @property
    def points(self) -> int:
        """This is what the challenge counts towards Lichess's limits on challenges."""
        return POINTS_FOR_A_BOT if self.is_bot else POINTS_FOR_A_PERSON

    @property
    def is_correspondence_with_person(self) -> bool:
        return self.terms.days is not None and not self.is_bot

    @property
    def timeout_s(self) -> float:
        """This is how long the challenge waits for an answer."""
        if self.is_correspondence_with_person:
            return DAY_S
        return BOT_TIMEOUT_S if self.is_bot else PERSON_TIMEOUT_S

    @property
    def needs_keeping_alive(self) -> bool:
        return self.terms.initial_s is not None and self.timeout_s > CHALLENGE_OFFLINE_AFTER_S
