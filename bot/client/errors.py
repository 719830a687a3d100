"""The ways in which a request fails, by what can be done about it."""

from http import HTTPStatus

from bot.errors import SetupError

TOKEN_PAGE = "/account/oauth/token/create?scopes[]=bot:play"


class RequestError(Exception):
    pass


class RejectedError(RequestError):
    """The server understood, and said no. Asking again will not help."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.is_gone = status == HTTPStatus.NOT_FOUND


class UnavailableError(RequestError):
    """No usable answer came. The request may have taken effect all the same."""


class RateLimitError(RequestError):
    """A 429. The request had no effect."""

    def __init__(self, message: str, is_daily: bool) -> None:
        super().__init__(f"HTTP 429: {message}")
        self.is_daily = is_daily


class TokenError(SetupError):
    """The token is no good. Nothing can go on, so this is no `RequestError`."""


def error_for(status: int, body: object, origin: str) -> RequestError | TokenError:
    """`body` is the reply's JSON, or None if it was HTML or empty."""
    fields = body if isinstance(body, dict) else {}
    message = str(fields.get("error", "no reason given"))[:200]
    fix = f"Make a new one at {origin}{TOKEN_PAGE} while logged in as the bot."
    if status == HTTPStatus.UNAUTHORIZED:
        return TokenError(f"{origin} does not know the token: it is wrong or revoked. {fix}")
    if status == HTTPStatus.FORBIDDEN and "scope" in message:
        return TokenError(f"the token lacks the scope bot:play. {fix}")
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return RateLimitError(message, is_daily="ratelimit" in fields)
    if status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
        return RejectedError(status, message)
    # Lichess refuses with the codes above. Any other is its trouble, or a proxy's.
    return UnavailableError(f"HTTP {status}: {message}")
