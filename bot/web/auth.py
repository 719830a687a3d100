"""Who may use the pages. docs/pages.md gives the rules."""

import hmac
import ipaddress
import time
from base64 import b64encode
from collections import deque
from collections.abc import Collection
from hashlib import sha256
from http import HTTPStatus
from string import Template

from aiohttp import hdrs, web
from aiohttp.typedefs import Handler

from bot.web.pages import read_html

SESSION_S = 30 * 86_400
WRONG_SECRETS_A_MINUTE = 10

_POLICY = "; ".join(
    [
        "default-src 'self'",
        "img-src 'self' data:",
        "base-uri 'none'",
        "form-action 'self'",
        "frame-ancestors 'none'",
        # No string can become markup, even by a slip in our own script.
        "require-trusted-types-for 'script'",
    ]
)


async def add_safety_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["Cache-Control"] = "private, no-cache"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Auth:
    def __init__(self, address: tuple[str, int], secret: str, open_paths: Collection[str]) -> None:
        self._is_exposed = not is_loopback(address[0])
        self._secret = secret.encode()
        self._open_paths = open_paths
        # Browsers share cookies between the ports of a host, where two bots may be.
        self._cookie = f"zeitnot-{address[1]}"
        self._wrong_at: deque[float] = deque(maxlen=WRONG_SECRETS_A_MINUTE)

    @web.middleware
    async def check(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in self._open_paths:
            return await handler(request)
        _require_own_origin(request)
        if not self._secret:
            self._require_loopback(request)
        elif request.method == hdrs.METH_POST:
            return await self._log_in(request)
        elif not self._is_session(request.cookies.get(self._cookie, "")):
            return _login_form(HTTPStatus.UNAUTHORIZED)
        return await handler(request)

    def _require_loopback(self, request: web.Request) -> None:
        """A site can point its own name at 127.0.0.1, and then `Origin` and `Host` agree."""
        host = request.headers.get(hdrs.HOST, "")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._is_exposed or not is_loopback(name):
            raise web.HTTPForbidden(
                text="Beyond localhost, the pages need a secret."
                " Set web.secret or ZEITNOT_WEB_SECRET, and restart the bot.\n"
            )

    async def _log_in(self, request: web.Request) -> web.Response:
        """The form posts to the address that was asked for, and leads back to it."""
        try:
            given = str((await request.post()).get("secret", "")).strip().encode()
        except (ValueError, LookupError, ConnectionError):
            raise web.HTTPBadRequest(text="The form cannot be read.\n") from None
        now = time.monotonic()
        if len(self._wrong_at) == WRONG_SECRETS_A_MINUTE and now - self._wrong_at[0] < 60:
            return _login_form(HTTPStatus.TOO_MANY_REQUESTS, "Too many tries. Wait a minute.")
        if not hmac.compare_digest(given, self._secret):
            self._wrong_at.append(now)
            return _login_form(HTTPStatus.UNAUTHORIZED, "That is not the secret.")
        # With two slashes in front, it would name another site.
        path = "/" + request.rel_url.raw_path_qs.lstrip("/\\")
        response = web.Response(status=HTTPStatus.SEE_OTHER, headers={hdrs.LOCATION: path})
        response.set_cookie(
            self._cookie,
            self._session_until(str(int(time.time()) + SESSION_S)),
            max_age=SESSION_S,
            httponly=True,
            samesite="Lax",
            secure=request.headers[hdrs.ORIGIN].startswith("https:"),
        )
        return response

    def _session_until(self, expiry: str) -> str:
        """A session outlives a restart, and ends when the secret changes."""
        return f"{expiry}.{hmac.new(self._secret, expiry.encode(), sha256).hexdigest()}"

    def _is_session(self, cookie: str) -> bool:
        expiry = cookie.partition(".")[0]
        is_ours = cookie.isascii() and hmac.compare_digest(cookie, self._session_until(expiry))
        return is_ours and int(expiry) > time.time()


def _require_own_origin(request: web.Request) -> None:
    """Browsers name the origin of every socket and form, and only those can change anything."""
    origin, host = request.headers.get(hdrs.ORIGIN), request.headers.get(hdrs.HOST)
    is_reading = request.method in ("GET", "HEAD") and hdrs.UPGRADE not in request.headers
    if origin not in (f"http://{host}", f"https://{host}") and (origin or not is_reading):
        raise web.HTTPForbidden(text="Origin and Host differ. A proxy must pass Host on.\n")


def _login_form(status: HTTPStatus, problem: str = "") -> web.Response:
    """The form holds its own style, since every other file is behind the secret."""
    html = Template(read_html("login")).substitute(problem=problem)
    style = html.partition("<style>")[2].partition("</style>")[0]
    digest = b64encode(sha256(style.encode()).digest()).decode()
    headers = {"Content-Security-Policy": f"{_POLICY}; style-src 'sha256-{digest}'"}
    return web.Response(status=status, text=html, content_type="text/html", headers=headers)
