"""All that is known of one game. It changes only by the server's events."""

import math

import chess

from bot.events import LIVE_STATUSES, PLAYABLE_VARIANTS, GameFull, GameState, OpponentGone
from bot.game.record import Record, starting_board
from bot.policy.duties import OPENING_PLIES, Situation
from bot.policy.timing import MoveClock


class Game:
    def __init__(self, full: GameFull, account_id: str, now: float) -> None:
        """Raises `ValueError` if the position cannot be read."""
        self.id = full.id
        self.color = full.white.id == account_id
        self.opponent = full.black if self.color else full.white
        self.has_clock = full.initial_ms is not None
        self.is_playable = full.variant in PLAYABLE_VARIANTS
        board = (
            starting_board(full.variant, full.initial_fen) if self.is_playable else chess.Board()
        )
        self._record = Record(board)
        self.moves: tuple[chess.Move, ...] = ()
        self.state = full.state
        self.changed_at = self._stated_at = now
        self._claimable_at: float | None = None
        self._has_changed = False
        self.abort_refused = False
        self.update(full.state, now)
        self._has_changed = False

    @property
    def board(self) -> chess.Board:
        return self._record.board

    @property
    def is_over(self) -> bool:
        return self.state.status not in LIVE_STATUSES

    @property
    def our_turn(self) -> bool:
        return self.board.turn == self.color and not self.is_over

    @property
    def clock_runs(self) -> bool:
        return len(self.moves) >= OPENING_PLIES and not self.is_over

    @property
    def increment_ms(self) -> int:
        return self.state.white_increment_ms if self.color else self.state.black_increment_ms

    def update(self, state: GameState, now: float) -> None:
        """Raises `ValueError`, and changes nothing, if a live game's moves cannot be played."""
        try:
            self._record.follow(state.moves if self.is_playable else "")
        except ValueError:
            if state.status in LIVE_STATUSES:
                raise
        self.state, self._stated_at = state, now
        if (moves := tuple(self.board.move_stack)) != self.moves:
            self.moves, self.changed_at, self._has_changed = moves, now, True
            self.abort_refused = False
            if self.our_turn:
                self._claimable_at = None  # They have moved, and Lichess may not say they are back.

    def note_absence(self, event: OpponentGone, now: float) -> None:
        wait_s = event.claim_win_in_seconds if event.gone else None
        self._claimable_at = None if wait_s is None else now + wait_s

    def remaining_ms(self, color: chess.Color, now: float) -> float:
        stated_ms = self.state.white_ms if color else self.state.black_ms
        is_ticking = self.clock_runs and self.board.turn == color
        return stated_ms - is_ticking * (now - self._stated_at) * 1000

    def urgency_s(self, now: float) -> float:
        """How long we have before a failure of the network costs the game."""
        return self.remaining_ms(self.color, now) / 1000 if self.has_clock else math.inf

    def move_clock(self, now: float) -> MoveClock:
        remaining_ms = max(0, round(self.remaining_ms(self.color, now)))
        return MoveClock(remaining_ms, self.increment_ms, self.has_clock, self.clock_runs)

    def situation(self) -> Situation:
        return Situation(
            moves=self.moves,
            changed_at=self.changed_at,
            is_over=self.is_over,
            is_playable=self.is_playable,
            our_turn=self.our_turn,
            has_clock=self.has_clock,
            we_just_moved=self._has_changed,
            abort_refused=self.abort_refused,
            claimable_at=self._claimable_at,
        )
