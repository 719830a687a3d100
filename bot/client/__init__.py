"""Lichess's Bot API, through berserk, with timeouts, retries and cancellation."""

from bot.client.api import Client, MoveTerms, OngoingGames
from bot.client.errors import (
    RateLimitError,
    RejectedError,
    RequestError,
    TokenError,
    UnavailableError,
)
from bot.client.stream import Stream, StreamTerms

__all__ = [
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
