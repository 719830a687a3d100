"""The `zeitnot` command, which is also `python -m bot`."""

import os
import sys
from contextlib import suppress

from engine import BuildError


def main() -> None:
    # Loading the command line takes longer than loading the engine, and a GUI is waiting.
    if sys.argv[1:] == ["uci"]:
        # The long way round reports this properly.
        with suppress(BuildError):
            from engine.uci.server import serve

            return serve()
    # Looking for pydantic's plugins reads the metadata of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    from bot import cli

    return cli.main()


if __name__ == "__main__":
    main()
