"""Records a crash or a hang as it happens, and reports it at the next start."""

import faulthandler
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import structlog

from bot.engines.crash_frames import accusation, suspects_in
from bot.process import standard_error

log = structlog.get_logger()


class CrashLog:
    """Writes to standard error until `recover` gives it a file."""

    def __init__(self) -> None:
        self.descriptor = standard_error.open_nonblocking()
        faulthandler.enable(self.descriptor)

    def recover(self, folder: Path) -> list[str]:
        """Log what the last run left in `folder`, and return the positions to keep away from."""
        path = folder / "crash.log"
        try:
            dump = path.read_text(errors="replace") if path.exists() else ""
            file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        except OSError as error:
            log.warning("a crash will not be remembered", path=str(path), error=error.strerror)
            return []
        # The file takes over the number that `faulthandler` was given.
        os.dup2(file, self.descriptor, inheritable=False)
        os.close(file)
        suspects = suspects_in(dump)
        if dump:
            log.error("the last run crashed or hung", stack=dump)
        for suspect in suspects:
            log.error("it was searching this position", game=suspect.game_id, fen=suspect.epd)
        return [suspect.epd for suspect in suspects]

    def exit_now(self, stuck_games: Iterable[str] = ()) -> NoReturn:
        """Exit without cleaning up, since a thread that is stuck in the engine would block that."""
        with suppress(OSError):
            os.write(self.descriptor, accusation(stuck_games).encode())
        faulthandler.dump_traceback(self.descriptor)
        standard_error.drain()
        os._exit(1)
