"""Who is playing, or about to, and whether there is room for one more."""

from dataclasses import dataclass

from bot.config import ChallengeSettings


@dataclass(frozen=True)
class Seat:
    """A game, or a challenge that may become one at any moment."""

    opponent: str  # an id, or empty for the anonymous
    is_bot: bool  # True while it is not known
    holds_slot: bool = True
    has_begun: bool = False  # From then on it shows in the day's count of games.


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

    def games_with(self, user_id: str) -> int:
        return sum(seat.opponent == user_id for seat in self.seats) if user_id else 0

    def has_room(self, is_bot: bool, settings: ChallengeSettings) -> bool:
        by_bots = sum(seat.is_bot and seat.holds_slot for seat in self.seats)
        return self.slots_taken < settings.concurrency and not (
            is_bot and by_bots >= settings.bot_slots
        )
