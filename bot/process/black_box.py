"""Records a crash or a hang as it happens, and reports it at the next start."""

import faulthandler
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import structlog

from bot.crashes import accusation, suspects_in

log = structlog.get_logger()


class BlackBox:
    """Writes to standard error until `recover` gives it a file."""

    def __init__(self) -> None:
        self._descriptor = sys.stderr.fileno()
        self._patience_s: float | None = None
        faulthandler.enable(self._descriptor)

    def recover(self, folder: Path) -> list[str]:
        """Log what the last run left in `folder`, and return the positions to keep away from."""
        path = folder / "crash.log"
        try:
            dump = path.read_text(errors="replace") if path.exists() else ""
            self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
        except OSError as error:
            log.warning("a crash will not be remembered", path=str(path), error=error.strerror)
            return []
        faulthandler.enable(self._descriptor)
        if self._patience_s is not None:
            self.exit_unless_called_again(self._patience_s)
        suspects = suspects_in(dump)
        if dump:
            log.error("the last run crashed or hung", stack=dump)
        for suspect in suspects:
            log.error("it was searching this position", game=suspect.game_id, fen=suspect.epd)
        return [suspect.epd for suspect in suspects]

    def exit_unless_called_again(self, within_s: float) -> None:
        """The timer is a C thread, so it fires even if the stuck thread holds the GIL."""
        self._patience_s = within_s
        faulthandler.dump_traceback_later(within_s, exit=True, file=self._descriptor)

    def exit_now(self, stuck_games: Iterable[str]) -> NoReturn:
        """A thread that is stuck in the engine would block an orderly exit."""
        with suppress(OSError):
            os.write(self._descriptor, accusation(stuck_games).encode())
        faulthandler.dump_traceback(self._descriptor)
        os._exit(1)
