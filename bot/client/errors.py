"""The ways in which a request fails, by what can be done about it."""

from http import HTTPStatus

from bot.common.errors import SetupError
from bot.lichess.limits import DAY_S

TOKEN_PAGE = "/account/oauth/token/create?scopes[]=bot:play&scopes[]=tournament:write"
_UNSTATED_CAP_S = 3600.0
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)


class RequestError(Exception):
    # If a daily limit on games between bots is the cause, this is how long it still holds.
    capped_for_s: float | None = None


class RejectedError(RequestError):
    """Lichess refused, and would again. If a daily limit is the cause, it is the opponent's."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"HTTP {status}: {message}")
        self.message = message
        self.is_gone = status == HTTPStatus.NOT_FOUND
        self.lacks_scope = status == HTTPStatus.FORBIDDEN and "scope" in message


class UnavailableError(RequestError):
    """No usable answer came. The request may have taken effect all the same."""


class NoAnswerError(UnavailableError):
    """The timeout ran out."""


class UnreachableError(UnavailableError):
    """No connection could be made, so the server never saw the request."""


class ForeignReplyError(UnavailableError):
    """The reply is not in Lichess's form, so it comes from a proxy or from some other site."""


class UnwantedError(RequestError):
    """The reason for the request went away while it waited to be sent."""


class RateLimitError(RequestError):
    """Lichess answered 429 and did nothing. If a daily limit is the cause, it is ours."""


class TokenError(SetupError):
    """The token does not work. This is no `RequestError`, since the bot cannot go on."""


def quotable(text: str, token: str) -> str:
    """Make a server's words fit to show. A proxy may quote the token back."""
    return (text.replace(token, "(the token)") if token else text)[:200]


def error_for(status: int, body: object, origin: str, token: str) -> RequestError | TokenError:
    """`body` is the reply's JSON, or None if it was HTML or empty."""
    fields = body if isinstance(body, dict) else {}
    message = quotable(str(fields.get("error", "no reason given")), token)
    if status in _REFUSALS and not isinstance(body, dict):
        return ForeignReplyError(f"HTTP {status}: {message}")
    fix = f"Make a new one at {origin}{TOKEN_PAGE} while logged in as the bot."
    if status == HTTPStatus.UNAUTHORIZED:
        return TokenError(f"{origin} does not know the token: it is wrong or revoked. {fix}")
    # A play ban is a 403 too, and so is a scope that only this one request needs.
    is_forbidden = status == HTTPStatus.FORBIDDEN and "error" in fields
    if is_forbidden and "bot:play" in message:
        return TokenError(f"the token lacks the scope bot:play. {fix}")
    error: RequestError
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        error = RateLimitError(f"HTTP 429: {message}")
    elif is_forbidden or status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND):
        error = RejectedError(status, message)
    else:
        # Lichess refuses with the codes above. Any other means a fault of the server or a proxy.
        return UnavailableError(f"HTTP {status}: {message}")
    error.capped_for_s = _cap_s(fields.get("ratelimit"))
    return error


def _cap_s(ratelimit: object) -> float | None:
    match ratelimit:
        case {"seconds": int() | float() as seconds} if 0 <= seconds <= DAY_S:
            return float(seconds)
        case {}:
            return _UNSTATED_CAP_S
    return None
