"""`zeitnot-uci`, which is also `python -m engine.uci`: the same as `zeitnot uci`."""

import sys

from engine.errors import BuildError


def main() -> None:
    """Any arguments are one command to carry out, as in `zeitnot-uci bench`."""
    try:
        from engine.uci.server import serve
    except BuildError as error:
        sys.exit(f"error: {error}")
    serve(" ".join(sys.argv[1:]))


if __name__ == "__main__":
    main()
