"""The `zeitnot` command, which is also `python -m bot`."""

import sys
from contextlib import suppress

from engine import BuildError


def main() -> None:
    # Loading the command line takes longer than loading the engine, and a GUI is waiting.
    if sys.argv[1:] == ["uci"]:
        # If the kernel is missing, the command line below reports that properly.
        with suppress(BuildError):
            from engine.uci.server import serve

            return serve()
    from bot import cli

    return cli.main()


if __name__ == "__main__":
    main()
