"""`python -m bot.web.probe`: the container's health check. Exits with 0 if all is well."""

import os
import sys
from http import HTTPStatus
from http.client import HTTPConnection


def main() -> int:
    host = os.environ.get("ZEITNOT_WEB_HOST") or "127.0.0.1"
    loopbacks = {"0.0.0.0": "127.0.0.1", "::": "::1"}
    connection = HTTPConnection(loopbacks.get(host, host), int(os.environ["ZEITNOT_WEB_PORT"]), 4)
    try:
        connection.request("GET", "/healthz")
        response = connection.getresponse()
        print(response.read().decode(), end="")
    except OSError as error:
        print(f"no answer: {error}")
        return 1
    return int(response.status != HTTPStatus.OK)


if __name__ == "__main__":
    sys.exit(main())
