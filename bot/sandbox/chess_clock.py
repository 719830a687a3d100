"""The two clocks of a game."""

import chess

from bot.common.clock import Clock
from bot.sandbox.model import Terms

UNLIMITED_MS = 2**31 - 1
_DAY_S = 86_400


class ChessClock:
    def __init__(self, terms: Terms, clock: Clock) -> None:
        self._terms = terms
        self._clock = clock
        if terms.limit_s is not None:
            self.initial_s: float = terms.limit_s or max(terms.increment_s, 3)
        else:
            self.initial_s = terms.days * _DAY_S if terms.days else UNLIMITED_MS / 1000
        self._left_s = dict.fromkeys(chess.COLORS, self.initial_s)
        self._before_moves: list[dict[chess.Color, float]] = []
        self._started_at = 0.0
        self.running: chess.Color | None = None

    def left_s(self, color: chess.Color) -> float:
        spent_s = self._clock.now() - self._started_at if color == self.running else 0
        return max(0.0, self._left_s[color] - spent_s)

    def add(self, color: chess.Color, seconds: float) -> None:
        self._left_s[color] += seconds

    def start(self, color: chess.Color) -> None:
        if self._terms.limit_s is not None or self._terms.days:
            self.running, self._started_at = color, self._clock.now()

    def stop(self) -> None:
        if self.running is not None:
            self._left_s[self.running] = self.left_s(self.running)
            self.running = None

    def complete_move(self) -> None:
        """A move made before the clock runs costs nothing and earns nothing."""
        self._before_moves.append(self._left_s.copy())
        if (mover := self.running) is None:
            return
        self.stop()
        if self._terms.days:
            self._left_s[mover] = self.initial_s
        else:
            self.add(mover, self._terms.increment_s)

    def take_back(self, plies: int) -> None:
        """Both clocks stop, at what they showed when the earlier position arose.

        Lichess also rewinds them, but lets a player keep an increment. Against a bot that grants
        every takeback, that would be time without end.
        """
        self.running = None
        for _ in range(plies):
            self._left_s = self._before_moves.pop()
