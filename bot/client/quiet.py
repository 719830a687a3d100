"""The minute of silence that Lichess asks for after a 429."""

import structlog

from bot.clock import Clock
from bot.reports import Listener, Throttled

log = structlog.get_logger()

QUIET_S = 60.0


class Quiet:
    def __init__(self, clock: Clock, report: Listener) -> None:
        self._clock = clock
        self._report = report
        self._until = clock.now()

    @property
    def is_on(self) -> bool:
        return self._clock.now() < self._until

    def begin(self, request: str) -> None:
        if not self.is_on:
            log.warning("rate limited; only running games go on for a minute", request=request)
        self._until = self._clock.now() + QUIET_S
        self._report(Throttled(request))

    async def wait_out(self) -> None:
        while self.is_on:
            await self._clock.sleep_until(self._until)
