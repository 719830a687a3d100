"""Lichess's Bot API, through berserk, with timeouts, retries and cancellation."""

from bot.client.api import MAX_EXPORTED_GAMES as MAX_EXPORTED_GAMES
from bot.client.api import Client as Client
from bot.client.api import MoveOptions as MoveOptions
from bot.client.api import OngoingGames as OngoingGames
from bot.client.errors import RateLimitError as RateLimitError
from bot.client.errors import RejectedError as RejectedError
from bot.client.errors import RequestError as RequestError
from bot.client.errors import TokenError as TokenError
from bot.client.errors import UnavailableError as UnavailableError
from bot.client.stream import Stream as Stream
from bot.client.stream import StreamOptions as StreamOptions
