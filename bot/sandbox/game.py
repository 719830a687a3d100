"""One game, as Lichess runs it."""

import asyncio
from collections.abc import Callable

import chess

from bot.common.clock import Clock
from bot.sandbox import rules
from bot.sandbox.chess_clock import ChessClock
from bot.sandbox.endings import automatic_ending, cannot_win
from bot.sandbox.model import RefusalError, Terms, User

ARENA_FIRST_MOVE_S = 30.0
PLIES_BETWEEN_DRAW_OFFERS = 20


class Game:
    """Methods raise `RefusalError` where Lichess refuses. `watchers` hear of each new state."""

    def __init__(self, game_id: str, white: User, black: User, terms: Terms, clock: Clock) -> None:
        self.id = game_id
        self.players = {chess.WHITE: white, chess.BLACK: black}
        self.terms = terms
        self.created_at = clock.wall()
        self.board = rules.starting_board(terms)
        self.moves: list[str] = []  # as the stream spells them
        self.clock = ChessClock(terms, clock)
        self.status = "started"
        self.winner: chess.Color | None = None
        self.draw_offers: set[chess.Color] = set()
        self.takeback_offers: set[chess.Color] = set()
        self.watchers: list[Callable[[], None]] = []
        # It is not known which spelling the live server uses, or whether it claims a repetition.
        self.spells_castling_e1g1 = False
        self.claims_repetition = white.is_bot or black.is_bot
        self.calls_flags = True  # Lichess can overlook one for hours.
        self._has_started_clocks = False
        self._draw_offered_at_ply: dict[chess.Color, int] = {}
        self._deadline: asyncio.TimerHandle | None = None
        self._start_turn()

    @property
    def is_over(self) -> bool:
        return self.status != "started"

    @property
    def is_abortable(self) -> bool:
        return not self.is_over and len(self.moves) < 2 and not self.terms.arena

    def color_of(self, user: User) -> chess.Color:
        if user not in self.players.values():
            raise RefusalError("Not your game", 404)
        return self.players[chess.WHITE] == user

    def is_turn_of(self, user: User) -> bool:
        return not self.is_over and self.players[self.board.turn] == user

    def move(self, user: User, uci: str, offering_draw: bool = False) -> None:
        if self.clock.running is not None and self.clock.left_s(self.clock.running) == 0:
            self._flag()
        if not self.is_turn_of(user):
            raise RefusalError("Not your turn, or game already over")
        move = rules.read_move(self.board, uci, self.terms.variant)
        if offering_draw:
            self.answer_draw(user, yes=True)
        if len(self.moves) > rules.MAX_PLIES:
            self.end("draw")
        if not self.is_over:
            self._play(move)

    def abort(self) -> None:
        if not self.is_abortable:
            raise RefusalError("This game can no longer be aborted")
        self.end("aborted")

    def resign(self, user: User) -> None:
        if self.is_over:
            raise RefusalError("This game cannot be resigned")
        if self.is_abortable:
            self.end("aborted")
        else:
            self.end("resign", not self.color_of(user))

    def answer_draw(self, user: User, yes: bool) -> None:
        """Offer, accept or decline. What is not allowed is ignored."""
        color, ply = self.color_of(user), len(self.moves)
        last_ply = self._draw_offered_at_ply.get(color, -PLIES_BETWEEN_DRAW_OFFERS)
        if self.is_over or ply < 2 or self.players[not color].ai_level:
            return
        if not yes:
            self.draw_offers.discard(not color)
            self.announce()
        elif (not color) in self.draw_offers:
            self.end("draw")
        elif ply - last_ply < PLIES_BETWEEN_DRAW_OFFERS:
            return
        elif cannot_win(self.board, not color):
            self.end("insufficientMaterialClaim")
        else:
            self._draw_offered_at_ply[color] = ply
            self.draw_offers.add(color)
            self.announce()

    def answer_takeback(self, user: User, yes: bool) -> None:
        color = self.color_of(user)
        if self.is_over or len(self.moves) < 2:
            return
        if yes and (not color) in self.takeback_offers:
            self.take_back(plies=1 if self.board.turn == color else 2)
            return
        if yes:
            self.takeback_offers.add(color)
        else:
            self.takeback_offers.discard(not color)
        self.announce()

    def take_back(self, plies: int) -> None:
        self.clock.take_back(plies)
        for _ in range(plies):
            self.board.pop()
            self.moves.pop()
        self.takeback_offers.clear()
        self._start_turn()
        self.announce()

    def add_time(self, color: chess.Color, seconds: float) -> None:
        self.clock.stop()
        self.clock.add(color, seconds)
        self._start_turn()
        self.announce()

    def start_clocks(self) -> None:
        """Do as an organiser does. First moves then cost time too, and no event says so."""
        self._has_started_clocks = True
        self.clock.stop()
        self._start_turn()

    def end(self, status: str, winner: chess.Color | None = None) -> None:
        if self.is_over:
            return
        self.status, self.winner = status, winner
        self.clock.stop()
        self._set_deadline(None)
        self.announce()

    def announce(self) -> None:
        for watcher in self.watchers.copy():
            watcher()

    def _play(self, move: chess.Move) -> None:
        is_usual = self.spells_castling_e1g1 and self.terms.variant == "standard"
        self.moves.append(rules.usual_spelling(self.board, move) if is_usual else move.uci())
        self.clock.complete_move()
        self.board.push(move)
        if ending := automatic_ending(self.board):
            self.end(*ending)
            return
        self._start_turn()
        # The move declines the other side's offers, but its own state still shows them.
        self.announce()
        self.draw_offers.discard(self.board.turn)
        self.takeback_offers.clear()
        if self.claims_repetition and self.board.is_repetition():
            self.end("draw")

    def _start_turn(self) -> None:
        if len(self.moves) < 2 and not self._has_started_clocks:
            self._set_deadline(ARENA_FIRST_MOVE_S if self.terms.arena else None)
            return
        self.clock.start(self.board.turn)
        is_timed = self.clock.running is not None and self.calls_flags
        self._set_deadline(self.clock.left_s(self.board.turn) if is_timed else None)

    def _set_deadline(self, seconds: float | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        loop = asyncio.get_running_loop()
        self._deadline = None if seconds is None else loop.call_later(seconds, self._flag)

    def _flag(self) -> None:
        other = not self.board.turn
        if self.clock.running is None:
            self.end("noStart", other)
        elif cannot_win(self.board, other) or other in self.draw_offers:
            self.end("outoftime")
        else:
            self.end("outoftime", other)
