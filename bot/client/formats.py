"""How berserk is to read a reply."""

import json
from enum import Enum
from typing import Any

import berserk
import requests
from berserk.formats import FormatHandler

MAX_REPLY_BYTES = 4 << 20


class _Unread(FormatHandler[requests.Response]):
    """berserk's own stream handler hides the keep-alives, and stops at a line that is not JSON."""

    def handle(self, response: requests.Response, *args: Any, **kwargs: Any) -> requests.Response:
        return response


class _Bounded(FormatHandler[Any]):
    """Another site's reply may be of any size."""

    def handle(self, response: requests.Response, *args: Any, **kwargs: Any) -> Any:
        body = bytearray()
        with response:
            for chunk in response.iter_content(65536):
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ValueError(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MB")
        return bytes(body)


class _Lines(_Bounded):
    def handle(self, response: requests.Response, *args: Any, **kwargs: Any) -> Any:
        return [json.loads(line) for line in super().handle(response).splitlines() if line.strip()]


def read_first_json_line(response: requests.Response) -> Any:
    """Leaves the reply open. requests' own reader of lines would wait for a full buffer."""
    body = b""
    while b"\n" not in body and (chunk := response.raw.read1(65536, decode_content=True)):
        if len(body := (body + chunk).lstrip()) > MAX_REPLY_BYTES:
            raise ValueError(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MB")
    return json.loads(body.partition(b"\n")[0])


UNREAD = _Unread("application/x-ndjson")


class Format(Enum):
    JSON = berserk.JSON
    JSON_LINES = _Lines("application/x-ndjson")
    FIRST_JSON_LINE = UNREAD
    BYTES = _Bounded("text/plain, */*")
