"""All that is known of one game. It changes only by the server's events."""

import math

import chess

from bot.common.text import clock_text
from bot.config import Pairing
from bot.game.board import SyncedBoard, starting_board
from bot.lichess.events import LIVE_STATUSES, STANDARD_START, GameFull, GameState, OpponentGone
from bot.lichess.limits import DAY_S
from bot.lichess.variants import VARIANTS, variant_of
from bot.policy.actions import OPENING_PLIES, Situation
from bot.policy.offers import Offers
from bot.policy.pairings import against
from bot.policy.strength import can_play_for_odds, is_odds_position
from bot.policy.timing import MoveClock


class Game:
    def __init__(self, full: GameFull, account_id: str, now: float) -> None:
        """Raise `ValueError` if the position cannot be read."""
        self.id = full.id
        self.setup = full
        self.color = full.white.id == account_id
        self.opponent = full.black if self.color else full.white
        self.has_clock = full.initial_ms is not None
        self.variant = variant_of(full.variant)
        self.has_known_rules = full.variant in VARIANTS
        self.pairing = self._describe()
        board = starting_board(
            self.variant, full.initial_fen if self.has_known_rules else STANDARD_START
        )
        self._began_with_odds = self.opponent.is_person and is_odds_position(board, self.color)
        self._board = SyncedBoard(board)
        self.moves: tuple[chess.Move, ...] = ()
        self.state = full.state
        self.changed_at = self._stated_at = now
        self._claimable_at: float | None = None
        self._has_changed = False
        self.clocks_ms: dict[int, int] = {}  # after each move that was seen, by its ply
        self.offers = Offers()
        self.abort_refused = False
        self.wait_asked_at: float | None = None
        self.is_new = False
        self.source: str | None = None  # Only the event stream and the list of games tell it.
        # This is False from a move list that does not fit ours until the next `gameFull`.
        self.is_confirmed = False
        self.restate(full.state, now)
        self._has_changed = False
        self.offers = self._offers_in(full.state)

    @property
    def board(self) -> chess.Board:
        return self._board.board

    def _describe(self) -> Pairing:
        setup = self.setup
        initial_s = None if setup.initial_ms is None else setup.initial_ms / 1000
        # A player who has gone berserk has no increment.
        increment_ms = max(setup.state.white_increment_ms, setup.state.black_increment_ms)
        return against(self.opponent)._replace(
            speed=setup.speed,
            clock=clock_text(initial_s, increment_ms / 1000, setup.days_per_turn),
            variant=setup.variant,
            color=chess.COLOR_NAMES[self.color],
            mode="rated" if setup.rated else "casual",
            arena=bool(setup.tournament_id),
        )

    @property
    def gives_odds(self) -> bool:
        return self._began_with_odds and can_play_for_odds(self.board, self.color)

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

    @property
    def initial_s(self) -> float:
        if self.setup.initial_ms is not None:
            return self.setup.initial_ms / 1000
        return (self.setup.days_per_turn or math.inf) * DAY_S

    @property
    def is_abortable(self) -> bool:
        """Only a challenge's game is aborted. An organiser's may wait for days to start."""
        is_from_a_challenge = self.source not in (None, "api") and not self.setup.tournament_id
        return self.has_clock and is_from_a_challenge and not self.abort_refused

    def restate(self, state: GameState, now: float) -> None:
        """Take the state of a `gameFull`, which is believed whatever came before."""
        self.update(state, now, may_diverge=True)
        self.is_confirmed = True

    def update(self, state: GameState, now: float, may_diverge: bool = False) -> None:
        """Raise `ValueError` if a live game's moves do not fit. The game is then unconfirmed."""
        is_live = state.status in LIVE_STATUSES
        try:
            self._board.follow(
                state.moves if self.has_known_rules else "", may_diverge or not is_live
            )
        except ValueError:
            if is_live:
                self.is_confirmed = False
                raise
        self.state, self._stated_at, self.offers = state, now, self._offers_in(state)
        if (moves := tuple(self.board.move_stack)) != self.moves:
            self._note_new_position(moves, now)

    def _note_new_position(self, moves: tuple[chess.Move, ...], now: float) -> None:
        if moves and self.has_clock and len(moves) > len(self.moves):
            mover_ms = self.state.black_ms if self.board.turn else self.state.white_ms
            self.clocks_ms[len(moves) - 1] = mover_ms
        self.moves, self.changed_at, self._has_changed = moves, now, True
        self.abort_refused = False
        # A move declines what was offered before it, though its own state may still show that.
        self.offers = Offers(draw=self.offers.draw and self.our_turn)
        if self.our_turn:
            self._claimable_at = None  # They have moved, and Lichess may not say they are back.

    def _offers_in(self, state: GameState) -> Offers:
        if self.color == chess.WHITE:
            return Offers(state.black_offers_draw, state.black_asks_takeback)
        return Offers(state.white_offers_draw, state.white_asks_takeback)

    def note_absence(self, event: OpponentGone, now: float) -> None:
        wait_s = event.claim_win_in_seconds if event.gone else None
        self._claimable_at = None if wait_s is None else now + wait_s

    def remaining_ms(self, color: chess.Color, now: float) -> float:
        stated_ms = self.state.white_ms if color else self.state.black_ms
        is_ticking = self.clock_runs and self.board.turn == color
        return stated_ms - is_ticking * (now - self._stated_at) * 1000

    def urgency_s(self, now: float) -> float:
        """Return how long we have before a failure of the network costs the game."""
        return self.remaining_ms(self.color, now) / 1000 if self.has_clock else math.inf

    def move_clock(self, now: float, color: chess.Color | None = None) -> MoveClock:
        """Return our clock, unless a colour is given."""
        color, state = self.color if color is None else color, self.state
        remaining_ms = max(0, round(self.remaining_ms(color, now)))
        increment_ms = state.white_increment_ms if color else state.black_increment_ms
        return MoveClock(
            remaining_ms, increment_ms, self.has_clock, self.clock_runs, self.board.fullmove_number
        )

    def situation(self) -> Situation:
        return Situation(
            moves=self.moves,
            changed_at=self.changed_at,
            is_over=self.is_over,
            is_playable=self.has_known_rules,
            our_turn=self.our_turn,
            has_clock=self.has_clock,
            expects_reply=self._has_changed or self.is_new,
            is_abortable=self.is_abortable,
            their_flag_at=self._stated_at
            + self.remaining_ms(not self.color, self._stated_at) / 1000,
            wait_asked_at=self.wait_asked_at,
            claimable_at=self._claimable_at,
        )
