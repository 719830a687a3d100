"""The order in which waiting challenges are served."""

from collections.abc import Iterable

from bot.config import ChallengeSettings
from bot.events import Challenge


def in_order(by_arrival: Iterable[Challenge], settings: ChallengeSettings) -> list[Challenge]:
    def place(challenge: Challenge) -> tuple[bool, bool, int]:
        challenger = challenge.challenger
        must_wait = settings.preference == ("human" if challenger.is_bot else "bot")
        if settings.sort_by == "first":
            return must_wait, False, 0
        is_titled = bool(challenger.title) and not challenger.is_bot
        return must_wait, not is_titled, -(challenger.rating or 0)

    return sorted(by_arrival, key=place)
