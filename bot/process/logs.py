"""Logs go to standard error: readable on a terminal, and one JSON object a line elsewhere."""

import logging
import sys
from contextlib import suppress
from typing import Any

import structlog
from structlog.typing import Processor

from bot.process import standard_error

_HIDDEN = "(the token)"


def configure_logs(token: str, level: int = logging.INFO) -> None:
    def hide_token(_logger: Any, _method: str, line: Any) -> str:
        """We never log the token, but a server or proxy may quote it back in an error."""
        return str(line).replace(token, _HIDDEN) if token else str(line)

    processors = [structlog.processors.add_log_level, *_renderers(), hide_token]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=_StandardError,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Forwarder()], force=True)


def queue_logs() -> None:
    """Queue the log's lines, so that games never wait for whoever reads them."""
    processors = [structlog.processors.add_log_level, *_renderers()]
    render = structlog.BoundLogger(structlog.ReturnLogger(), processors, {})
    standard_error.queue_writes(lambda count: render.warning("log lines were dropped", lines=count))


def _renderers() -> list[Processor]:
    if not sys.stderr.isatty():
        return [
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ]
    # With repr, a name cannot carry escape codes to the terminal. Rich's tracebacks show locals.
    console = structlog.dev.ConsoleRenderer(
        repr_native_str=True, sort_keys=False, exception_formatter=structlog.dev.plain_traceback
    )
    return [structlog.processors.TimeStamper(fmt="%H:%M:%S", utc=False), console]


class _StandardError:
    def _write(self, line: str) -> None:
        """A closed pipe or a full disk must not end the games."""
        with suppress(OSError):
            sys.stderr.write(line + "\n")
            sys.stderr.flush()

    debug = info = warning = error = critical = _write


class _Forwarder(logging.Handler):
    """Puts the libraries' warnings into the same form."""

    def emit(self, record: logging.LogRecord) -> None:
        log = structlog.get_logger(library=record.name)
        log.warning(
            record.getMessage(), **({"exc_info": record.exc_info} if record.exc_info else {})
        )
