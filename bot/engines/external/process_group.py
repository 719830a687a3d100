"""Keeps an engine's processes from outliving the daemon, and from inheriting its secrets."""

import os
import signal
import subprocess
from contextlib import suppress

from bot.config import Config
from bot.config.loader import TOKEN_FILE_VARIABLE, TOKEN_VARIABLE, WEB_VARIABLES

# Its input ends when the daemon does, however that happens. It then kills its whole group.
_WATCHER = "trap '' HUP INT TERM; read line; kill -s KILL 0"


class ProcessGroup:
    """Start the engine with `process_group=id`. The processes that it starts then belong too.

    A group of its own also keeps the engine from getting the Ctrl-C that only drains the daemon.
    """

    def __init__(self) -> None:
        self._watcher = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHER],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            process_group=0,
        )
        self.id = self._watcher.pid

    def kill(self) -> None:
        # Until the watcher has been waited for, no other group can get its id.
        if self._watcher.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.id, signal.SIGKILL)
            self._watcher.communicate()


def engine_environment(config: Config) -> dict[str, str]:
    """Return our variables, less any that holds a secret or says where one is."""
    hidden = (TOKEN_VARIABLE, TOKEN_FILE_VARIABLE, WEB_VARIABLES["secret"])
    token = config.token.get_secret_value()
    return {
        name: value
        for name, value in os.environ.items()
        if name not in hidden and not (token and token in value)
    }
