"""Who is playing, or about to, and whether there is room for one more."""

from dataclasses import dataclass

from bot.config import ChallengeSettings
from bot.lichess.limits import REQUESTS_A_MINUTE

# A move can wait only briefly for the limit on requests, so games that need more are not started.
# The rest is for streams, correspondence games and requests that can wait.
MOST_MOVES_A_MINUTE = REQUESTS_A_MINUTE - 40


def move_rate(clock_s: float | None, increment_s: float, is_bot: bool = True) -> float:
    """Return 3600 / max(30, clock + 60 * increment) moves a minute, and half that with a person."""
    if clock_s is None:
        return 0
    our_move_s = max(30, clock_s + 60 * increment_s) / 60
    return 60 / (our_move_s if is_bot else 2 * our_move_s)


@dataclass(frozen=True)
class Slot:
    """A game, or a challenge that may become one at any moment."""

    opponent: str  # an id, or empty for the anonymous
    is_bot: bool  # True while it is not known
    is_counted: bool = True  # towards `concurrency`
    has_begun: bool = False  # From then on it shows in the day's count of games.
    move_rate: float = 0


@dataclass(frozen=True)
class Slots:
    held: tuple[Slot, ...]
    bot_games_left: int  # in Lichess's daily limit, by the games that have begun

    @property
    def taken(self) -> int:
        return sum(slot.is_counted for slot in self.held)

    @property
    def can_afford_bot(self) -> bool:
        promised = sum(s.is_bot and s.is_counted and not s.has_begun for s in self.held)
        return self.bot_games_left > promised

    def has_requests_for(self, move_rate: float) -> bool:
        """Two games are always allowed, since both are seldom at their full rate at once."""
        rates = [move_rate, *(slot.move_rate for slot in self.held if slot.is_counted)]
        return len(rates) <= 2 or sum(rates) <= MOST_MOVES_A_MINUTE

    def games_with(self, user_id: str) -> int:
        return sum(slot.opponent == user_id for slot in self.held) if user_id else 0

    def has_room(self, is_bot: bool, settings: ChallengeSettings) -> bool:
        by_bots = sum(slot.is_bot and slot.is_counted for slot in self.held)
        return self.taken < settings.concurrency and not (is_bot and by_bots >= settings.bot_slots)
