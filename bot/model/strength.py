"""How strongly the bot plays in one game."""

from dataclasses import dataclass, replace
from typing import Self

from engine import FULL_STRENGTH, LEVEL_RATINGS, RATINGS
from engine.levels import nearest_level


@dataclass(frozen=True)
class Strength:
    """A rating with its nearest level, or a level alone: one above the ratings, or in a variant."""

    level: int = FULL_STRENGTH
    rating: int | None = None

    @classmethod
    def of_level(cls, level: int) -> Self:
        return cls(level, LEVEL_RATINGS.get(level))

    @classmethod
    def of_rating(cls, rating: int) -> Self:
        """A rating beyond the scale gets the nearest one on it."""
        rating = min(max(rating, RATINGS[0]), RATINGS[-1])
        return cls(nearest_level(rating), rating)

    @classmethod
    def of_number(cls, number: int | None) -> Self | None:
        """Take a rating or a level, since no number is both. Any other gives None."""
        if number and number in RATINGS:
            return cls.of_rating(number)
        return cls.of_level(number) if number and 1 <= number <= FULL_STRENGTH else None

    def in_variant(self, has_usual_rules: bool) -> Self:
        """Only the usual rules have a model of people's moves. Others keep the nearest level."""
        return self if has_usual_rules else replace(self, rating=None)

    @property
    def number(self) -> int:
        return self.rating or self.level

    @property
    def is_full(self) -> bool:
        return self.level == FULL_STRENGTH

    def __str__(self) -> str:
        """The words that follow "playing at"."""
        return str(self.rating or ("full strength" if self.is_full else f"level {self.level}"))
