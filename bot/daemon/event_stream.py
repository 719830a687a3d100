"""The account's event stream, kept open within Lichess's limit on opening it."""

import asyncio
import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn

import structlog

from bot.client import Client, StreamOptions
from bot.common.clock import Clock
from bot.lichess.events import ACCOUNT_EVENTS, AccountEvent, Damaged, parse_line
from bot.policy.timeouts import EVENT_STREAM_OPENINGS, LONGEST_SILENCE_S, back_off_s

log = structlog.get_logger()

# A new stream replays games and challenges in no stated order. Until that is over, the count of
# free slots and the nearest deadline are not known.
REPLAY_S = 0.2
# What has not been replayed by then is taken to be absent.
LONGEST_REPLAY_S = 1.0


@dataclass(eq=False)
class EventStream:
    client: Client
    clock: Clock
    on_event: Callable[[AccountEvent], None]
    on_open: Callable[[], None]

    def __post_init__(self) -> None:
        self._stream = self.client.event_stream()
        self._openings = EVENT_STREAM_OPENINGS
        self._has_opened = asyncio.Event()
        self._is_routine = False  # whether this opening replaces a sound connection
        self.heard_at = -math.inf
        self.has_reconnected = asyncio.Event()

    @property
    def is_connected(self) -> bool:
        return self._stream.opened_at is not None

    @property
    def current_from(self) -> float:
        """This is when the stream's replay is over, or infinity while the stream is down."""
        opened_at = self._stream.opened_at
        return math.inf if opened_at is None else opened_at + REPLAY_S

    async def follow(self) -> NoReturn:
        options = StreamOptions(
            on_line=self._on_line,
            opening_s=lambda: LONGEST_SILENCE_S,
            silence_s=lambda: LONGEST_SILENCE_S,
            before_opening=self._wait,
            on_open=self._opened,
        )
        await self._stream.follow(options)

    async def replay(self) -> None:
        """Return once a new connection has stated the games and challenges."""
        self._has_opened.clear()
        self._stream.replay()
        while True:
            await self._has_opened.wait()
            self._has_opened.clear()
            await asyncio.sleep(LONGEST_REPLAY_S)
            if self.is_connected and not self._has_opened.is_set():
                return

    async def _wait(self, failures: int) -> None:
        self._is_routine = self.is_connected
        pause_s = back_off_s(failures, 0.25, 30, random.random()) if failures else 0
        opening = max(self.clock.now() + pause_s, self._openings.available_at)
        self._openings = self._openings.used_at(opening)
        await self.clock.sleep_until(opening)
        # After a restart, the first opening may be the only way to learn of the running games.
        if failures:
            await self.client.rate_limit.wait_out_429()

    def _opened(self) -> None:
        if not self._is_routine:
            log.info("listening for challenges")
        self._has_opened.set()
        if self.heard_at > -math.inf:
            self.has_reconnected.set()
        self.on_open()

    def _on_line(self, line: bytes) -> None:
        self.heard_at = self.clock.now()
        event = parse_line(line, ACCOUNT_EVENTS)
        if isinstance(event, Damaged):
            log.warning("an event is unreadable", type=event.type)
        elif event is not None:
            self.on_event(event)
