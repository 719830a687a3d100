"""Ends a daemon that is stuck, so that its supervisor starts a new one.

A dead event stream is not a reason, since a restart does not bring the network back. Nor is a pause
of the whole process, so the watchdog counts its own checks and does not trust the clock.
"""

import asyncio
import math
import threading
import time
from collections.abc import Callable
from typing import NoReturn

import structlog

from bot.model.snapshot import Snapshot
from bot.process.crash_log import CrashLog
from bot.process.gil_timer import GilTimer

log = structlog.get_logger()

PERIOD_S = 1.0
LOOP_STUCK_S = 20.0
GRACE_PERIODS = 5


async def keep_watch(snapshot: Callable[[], Snapshot | None], crash_log: CrashLog) -> NoReturn:
    """The loop watches the searches, a thread watches the loop, and a timer watches that thread.

    The last two outlive this call, and so they also end a process that hangs on its way out.
    """
    heartbeat = threading.Event()
    timer = GilTimer(LOOP_STUCK_S, math.ceil(GRACE_PERIODS * PERIOD_S), crash_log.descriptor)
    threading.Thread(
        target=_watch_loop, args=(heartbeat, timer, crash_log), name="watchdog", daemon=True
    ).start()
    suspected: set[str] = set()
    while True:
        heartbeat.set()
        stuck = set(state.stuck_games) if (state := snapshot()) else set()
        # It must be seen twice in a row, since any search is overdue just as a paused process
        # resumes.
        if confirmed := stuck & suspected:
            log.critical("a search is stuck; exiting", game=min(confirmed))
            crash_log.exit_now(confirmed)
        suspected = stuck
        await asyncio.sleep(PERIOD_S)


def _watch_loop(heartbeat: threading.Event, timer: GilTimer, crash_log: CrashLog) -> NoReturn:
    missed, was_paused = 0, False
    while missed * PERIOD_S < LOOP_STUCK_S:
        timer.restart()
        slept_at = time.monotonic()
        # After a pause the alarm may be set just after the restart, and a second pause would run
        # it out. So the next restart follows at once.
        time.sleep(PERIOD_S / 50 if was_paused else PERIOD_S)
        was_paused = time.monotonic() - slept_at > 2 * PERIOD_S
        missed = 0 if heartbeat.is_set() else missed + 1
        heartbeat.clear()
    timer.restart()
    log.critical("the loop is stuck; exiting")
    crash_log.exit_now()
