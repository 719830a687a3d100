"""berserk's session, with timeouts, a quick choice among a host's addresses, and two callbacks."""

import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import berserk
import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import ConnectTimeoutError

import engine

# The event loop has the real deadlines. These cover the time before there is a socket to cut.
SOCKET_TIMEOUTS_S = (10, 60)
# This is all that a silent address costs, as on broken IPv6, if the host has another.
SHORT_TRY_S = 1.0

OnConnect = Callable[[Any], None]

_last_address_by_host: dict[str, str] = {}


class Session(berserk.TokenSession):
    """`on_connect` gets each new socket, and `on_request` each request's method and URL."""

    def __init__(self, origin: str, token: str, on_connect: OnConnect) -> None:
        super().__init__(token)
        self.on_request: Callable[[str, str], None] = lambda method, url: None
        if not token:
            self.headers = dict(requests.utils.default_headers())
        self.headers["User-Agent"] = f"Zeitnot/{engine.__version__}"
        # The environment is read once, not with each move. A .netrc must not replace the token.
        environment = self.merge_environment_settings(origin, {}, None, None, None)
        self.trust_env = False
        self.proxies = dict(environment["proxies"])
        bundle = environment["verify"]
        authorities = bundle if isinstance(bundle, str) else requests.utils.DEFAULT_CA_BUNDLE_PATH
        self.mount(origin, _Adapter(on_connect, authorities))

    def request(self, method: str, url: str, **options: Any) -> requests.Response:  # type: ignore[override]
        self.on_request(method, url)
        options |= {"timeout": SOCKET_TIMEOUTS_S, "allow_redirects": not self.token}
        return super().request(method, url, **options)


@cache
def _tls_context(authorities: str) -> ssl.SSLContext:
    """Connections share it, since loading the certificates takes longer than a bullet move."""
    if Path(authorities).is_dir():
        return ssl.create_default_context(capath=authorities)
    return ssl.create_default_context(cafile=authorities)


class _Adapter(HTTPAdapter):
    def __init__(self, on_connect: OnConnect, authorities: str) -> None:
        super().__init__()
        self._on_connect = on_connect
        self._authorities = authorities

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, options = super().build_connection_pool_key_attributes(*args, **kwargs)
        if host["scheme"] == "https":
            options["ssl_context"] = _tls_context(self._authorities)
        return host, options

    def cert_verify(self, *args: Any, **kwargs: Any) -> None:
        """The shared context verifies. The default would load the certificates into it again."""

    def get_connection_with_tls_context(self, *args: Any, **kwargs: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*args, **kwargs)
        pool.ConnectionCls = _extend(type(pool).ConnectionCls)
        pool.conn_kw["on_connect"] = self._on_connect
        return pool


@cache
def _extend(connection_class: type) -> type:
    """urllib3 has a class each for HTTP, HTTPS and SOCKS, which all need the same additions."""

    class Extended(connection_class):  # type: ignore[misc]
        host: str
        timeout: float

        def __init__(self, *args: Any, on_connect: OnConnect, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self._on_connect = on_connect

        def connect(self) -> None:
            if self.proxy:
                super().connect()
            else:
                self._connect_to_any_address()
            self._on_connect(self.sock)

        def _connect_to_any_address(self) -> None:
            # The certificate is checked against the host's name, whichever address answers.
            self.server_hostname = self.host
            *earlier, last = _addresses(self.host)
            for address in earlier:
                # A refusal is a kind of `ConnectTimeoutError` too.
                with suppress(ConnectTimeoutError):
                    with suppress(TimeoutError):
                        return self._connect_to(address, SHORT_TRY_S)
                    # The address has answered, and only its TLS handshake needs longer.
                    return self._connect_to(address, self.timeout)
            return self._connect_to(last, self.timeout)

        def _connect_to(self, address: str, timeout_s: float) -> None:
            usual = self.host, self.timeout
            self.host, self.timeout = address, timeout_s
            try:
                super().connect()
            finally:
                self.host, self.timeout = usual
            self.sock.settimeout(self.timeout)
            _last_address_by_host[self.host] = address

    return Extended


def _addresses(host: str) -> list[str]:
    """Return the host's addresses, beginning with the one that answered last."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return [host]  # urllib3 then reports the failure in its usual way.
    addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
    return sorted(addresses, key=lambda address: address != _last_address_by_host.get(host))
