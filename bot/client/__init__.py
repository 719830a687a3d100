"""Lichess's Bot API, through berserk, with timeouts, retries and cancellation."""

from bot.client.api import MAX_EXPORTED_GAMES, Client, MoveTerms, OngoingGames
from bot.client.errors import (
    RateLimitError,
    RejectedError,
    RequestError,
    TokenError,
    UnavailableError,
)
from bot.client.stream import Stream, StreamTerms

__all__ = [
    "MAX_EXPORTED_GAMES",
    "Client",
    "MoveTerms",
    "OngoingGames",
    "RateLimitError",
    "RejectedError",
    "RequestError",
    "Stream",
    "StreamTerms",
    "TokenError",
    "UnavailableError",
]
