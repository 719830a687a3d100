"""The account's event stream, kept open within Lichess's limit on opening it."""

import math
import random
from collections.abc import Callable
from typing import NoReturn

import structlog

from bot.client import Client, StreamTerms
from bot.clock import Clock
from bot.events import ACCOUNT_EVENTS, AccountEvent, Damaged, parse_line
from bot.policy.patience import LONGEST_SILENCE_S, back_off_s, plan_opening

log = structlog.get_logger()

# A new stream replays games and challenges in no stated order. Until that is over, the count of
# free slots and the nearest deadline are not known.
REPLAY_S = 0.2


class Inbox:
    def __init__(
        self,
        client: Client,
        clock: Clock,
        on_event: Callable[[AccountEvent], None],
        on_open: Callable[[], None],
    ) -> None:
        self._stream = client.event_stream()
        self._quiet = client.quiet
        self._clock = clock
        self._on_event = on_event
        self._on_open = on_open
        self._booked_until = -math.inf
        self.heard_at = -math.inf

    @property
    def is_connected(self) -> bool:
        return self._stream.opened_at is not None

    @property
    def current_from(self) -> float:
        """When the replay is over. Infinity while the stream is down."""
        opened_at = self._stream.opened_at
        return math.inf if opened_at is None else opened_at + REPLAY_S

    async def follow(self) -> NoReturn:
        await self._stream.follow(
            StreamTerms(self._on_line, lambda: LONGEST_SILENCE_S, self._wait, self._opened)
        )

    async def _wait(self, failures: int) -> None:
        pause_s = back_off_s(failures, 0.25, 30, random.random()) if failures else 0
        opening, self._booked_until = plan_opening(self._booked_until, self._clock.now() + pause_s)
        await self._clock.sleep_until(opening)
        # After a restart, the first opening may be the only way to learn of the running games.
        if failures:
            await self._quiet.wait_out()

    def _opened(self) -> None:
        log.info("listening for challenges")
        self._on_open()

    def _on_line(self, line: bytes) -> None:
        self.heard_at = self._clock.now()
        event = parse_line(line, ACCOUNT_EVENTS)
        if isinstance(event, Damaged):
            log.warning("an event is unreadable", type=event.type)
        elif event is not None:
            self._on_event(event)
