"""Asks the server whose turn it is, which leaves a healthy stream alone. Games share its pace."""

from bot.client import Client, RateLimitError, RequestError
from bot.clock import Clock
from bot.policy.patience import TURN_CHECKS


class TurnChecks:
    def __init__(self, client: Client, clock: Clock) -> None:
        self._client = client
        self._clock = clock
        self._bucket = TURN_CHECKS

    @property
    def available_at(self) -> float:
        return self._bucket.available_at

    async def awaits_opponent(self, game_id: str, timeout_s: float) -> bool:
        """False if it is our move, the game is over, or the server did not say."""
        self._bucket = self._bucket.used_at(self._clock.now())
        try:
            ongoing = await self._client.ongoing_games(urgent_within_s=timeout_s)
        # A new stream would only get a 429 as well.
        except RateLimitError:
            return True
        except RequestError:
            return False
        listed = next((game for game in ongoing.games if game.id == game_id), None)
        # Lichess lists the games that wait for us first.
        return not listed.is_my_turn if listed else not ongoing.is_complete
