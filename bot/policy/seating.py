"""Who is playing, or about to, and whether there is room for one more."""

from dataclasses import dataclass

from bot.config import ChallengeSettings
from bot.lichess import REQUESTS_A_MINUTE

# A move can wait only briefly for the limit on requests, so games that need more are not started.
# The rest is for streams, correspondence games and requests that can wait.
MOST_MOVES_A_MINUTE = REQUESTS_A_MINUTE - 40


def pace_of(clock_s: float | None, increment_s: float, is_bot: bool = True) -> float:
    """Our moves a minute, if 60 use up the clock. A bot may answer at once, and a person cannot."""
    if clock_s is None:
        return 0
    our_move_s = max(30, clock_s + 60 * increment_s) / 60
    return 60 / (our_move_s if is_bot else 2 * our_move_s)


@dataclass(frozen=True)
class Seat:
    """A game, or a challenge that may become one at any moment."""

    opponent: str  # an id, or empty for the anonymous
    is_bot: bool  # True while it is not known
    holds_slot: bool = True
    has_begun: bool = False  # From then on it shows in the day's count of games.
    pace: float = 0


@dataclass(frozen=True)
class Seating:
    seats: tuple[Seat, ...]
    bot_games_left: int  # in Lichess's daily cap, by the games that have begun

    @property
    def slots_taken(self) -> int:
        return sum(seat.holds_slot for seat in self.seats)

    @property
    def can_afford_bot(self) -> bool:
        promised = sum(s.is_bot and s.holds_slot and not s.has_begun for s in self.seats)
        return self.bot_games_left > promised

    def has_requests_for(self, pace: float) -> bool:
        """Two games of any clock are allowed, since both are seldom at that pace at once."""
        paces = [pace, *(seat.pace for seat in self.seats if seat.holds_slot)]
        return len(paces) <= 2 or sum(paces) <= MOST_MOVES_A_MINUTE

    def games_with(self, user_id: str) -> int:
        return sum(seat.opponent == user_id for seat in self.seats) if user_id else 0

    def has_room(self, is_bot: bool, settings: ChallengeSettings) -> bool:
        by_bots = sum(seat.is_bot and seat.holds_slot for seat in self.seats)
        return self.slots_taken < settings.concurrency and not (
            is_bot and by_bots >= settings.bot_slots
        )
