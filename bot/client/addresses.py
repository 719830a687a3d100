"""Finds an address of a host that answers. A silent one, as on broken IPv6, costs a second."""

import socket
from collections.abc import Callable
from contextlib import suppress

from urllib3.exceptions import ConnectTimeoutError

SHORT_TRY_S = 1.0

# By host.
_last_to_answer: dict[str, str] = {}


def connect_to_any(
    host: str, timeout_s: float, connect: Callable[[str, float], socket.socket]
) -> socket.socket:
    """`connect` is given an address and a timeout. Only the last address gets the whole of it."""
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return connect(host, timeout_s)  # It fails in its own words, or a proxy knows the name.
    addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
    *earlier, last = sorted(addresses, key=lambda address: address != _last_to_answer.get(host))

    def attempt(address: str, within_s: float) -> socket.socket:
        connected = connect(address, within_s)
        connected.settimeout(timeout_s)
        _last_to_answer[host] = address
        return connected

    for address in earlier:
        # A refusal is a kind of this error too.
        with suppress(ConnectTimeoutError):
            return attempt(address, SHORT_TRY_S)
    return attempt(last, timeout_s)
