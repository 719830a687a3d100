"""berserk's client, with the kinds of request that it lacks. Every method blocks."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import berserk
import requests
from berserk.formats import FormatHandler

MAX_REPLY_BYTES = 4 << 20
CHUNK_BYTES = 1 << 16
NDJSON = "application/x-ndjson"

Method = Literal["GET", "POST"]
Fields = Mapping[str, str] | None


class _Unread(FormatHandler[requests.Response]):
    """berserk's own stream handler hides the keep-alives, and stops at a line that is not JSON."""

    def handle(self, response: requests.Response, *args: Any, **kwargs: Any) -> requests.Response:
        return response


class Http(berserk.Client):
    def __init__(self, session: requests.Session, origin: str) -> None:
        super().__init__(session, origin, tablebase_url=origin)
        self._requestor = berserk.Requestor(session, origin, berserk.JSON)
        self.stream: requests.Response | None = None

    def post(self, path: str, params: Fields = None, form: Fields = None) -> Any:
        return self._requestor.post(path, params=params, data=form)

    def open_stream(
        self, method: Method, path: str, params: Fields = None, form: Fields = None
    ) -> None:
        self.stream = self._open(method, path, params, form, NDJSON)

    def read_stream(self) -> bytes:
        """Return the next bytes as soon as there are any, or none at the stream's end."""
        assert self.stream is not None
        # The readers of requests would wait for a full buffer.
        return self.stream.raw.read1(CHUNK_BYTES, decode_content=True) or b""

    def first_line(
        self, method: Method, path: str, params: Fields = None, form: Fields = None
    ) -> Any:
        """Return the first line of a stream as JSON, and leave the stream open."""
        self.open_stream(method, path, params, form)
        body = b""
        while b"\n" not in body and (chunk := self.read_stream()):
            _check_size(body := (body + chunk).lstrip())
        return json.loads(body.partition(b"\n")[0])

    def get_bytes(self, path: str, params: Fields = None, mime: str = "text/plain, */*") -> bytes:
        """Return the body. Unlike berserk, raise `ValueError` beyond `MAX_REPLY_BYTES`."""
        body = bytearray()
        with self._open("GET", path, params, None, mime) as response:
            for chunk in response.iter_content(CHUNK_BYTES):
                body += chunk
                _check_size(body)
        return bytes(body)

    def get_lines(self, path: str, params: Fields = None) -> list[Any]:
        lines = self.get_bytes(path, params, NDJSON).splitlines()
        return [json.loads(line) for line in lines if line.strip()]

    def _open(self, method: Method, path: str, params: Fields, form: Fields, mime: str) -> Any:
        fmt = _Unread(mime)
        return self._requestor.request(method, path, params=params, data=form, fmt=fmt, stream=True)


def _check_size(body: bytes | bytearray) -> None:
    if len(body) > MAX_REPLY_BYTES:
        raise ValueError(f"the reply is larger than {MAX_REPLY_BYTES >> 20} MB")
