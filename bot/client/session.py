"""berserk's session, changed so that its owner learns of each socket that it opens."""

import socket
import ssl
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import berserk
import requests
from requests.adapters import HTTPAdapter

import engine
from bot.client.addresses import connect_to_any

OnConnect = Callable[[Any], None]


def open_session(origin: str, token: str, on_connect: OnConnect) -> requests.Session:
    session = berserk.TokenSession(token) if token else requests.Session()
    session.headers["User-Agent"] = f"Zeitnot/{engine.__version__}"
    # Read the environment once, not with each move. A .netrc must not replace the token either.
    environment = session.merge_environment_settings(origin, {}, None, None, None)
    session.trust_env = False
    session.proxies = dict(environment["proxies"])
    bundle = environment["verify"]
    authorities = bundle if isinstance(bundle, str) else requests.utils.DEFAULT_CA_BUNDLE_PATH
    session.mount(origin, _Adapter(on_connect, authorities))
    return session


@cache
def _tls_context(authorities: str) -> ssl.SSLContext:
    """Shared, since loading the certificates takes longer than a bullet move."""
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
        pool.ConnectionCls = _announcing(type(pool).ConnectionCls)
        pool.conn_kw["on_connect"] = self._on_connect
        return pool


@cache
def _announcing(connection_class: type) -> type:
    class Announcing(connection_class):  # type: ignore[misc]
        _dns_host: str
        timeout: float

        def __init__(self, *args: Any, on_connect: OnConnect, **kwargs: Any) -> None:
            super().__init__(*args, **kwargs)
            self._on_connect = on_connect

        def connect(self) -> None:
            super().connect()
            self._on_connect(self.sock)

        def _new_conn(self) -> socket.socket:
            return connect_to_any(self._dns_host, self.timeout, self._connect_to)

        def _connect_to(self, address: str, timeout_s: float) -> socket.socket:
            """The certificate is checked later, against the host's name."""
            usual = self._dns_host, self.timeout
            self._dns_host, self.timeout = address, timeout_s
            try:
                return cast(socket.socket, super()._new_conn())
            finally:
                self._dns_host, self.timeout = usual

    return Announcing
