"""Ends a daemon that is stuck, so that its supervisor starts one that is not.

A dead event stream is not a reason: a restart does not bring the network back.
"""

import asyncio
from collections.abc import Callable
from typing import NoReturn

import structlog

from bot.process.black_box import BlackBox
from bot.snapshot import Snapshot

PERIOD_S = 1.0
LOOP_STUCK_S = 20.0


async def keep_watch(snapshot: Callable[[], Snapshot | None], box: BlackBox) -> NoReturn:
    suspected: set[str] = set()
    while True:
        box.exit_unless_called_again(LOOP_STUCK_S)
        stuck = set(state.stuck_games) if (state := snapshot()) else set()
        # Twice in a row, since any search is overdue in the instant that a paused process resumes.
        if confirmed := stuck & suspected:
            structlog.get_logger().critical("a search is stuck; exiting", game=min(confirmed))
            box.exit_now(confirmed)
        suspected = stuck
        await asyncio.sleep(PERIOD_S)
