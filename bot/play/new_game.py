"""The game that a person asks for."""

import random
from typing import Literal

import chess
from pydantic import Field

import engine
from bot.lichess.limits import INCREMENTS_S, INITIAL_TIMES_S
from bot.sandbox import Terms
from bot.web.page_socket import PageRequest
from engine import InputError

CHESS960_POSITIONS = 960


class NewGame(PageRequest):
    ask: Literal["start"]
    color: Literal["white", "black", "random"]
    level: int = Field(ge=1, le=engine.FULL_STRENGTH)
    limit_s: int | None = Field(ge=0, le=max(INITIAL_TIMES_S))  # None for no clock
    increment_s: int = Field(ge=0, le=max(INCREMENTS_S))
    variant: Literal["standard", "chess960", "fromPosition"]
    fen: str = ""

    def pick_color(self) -> Literal["white", "black"]:
        return random.choice(("white", "black")) if self.color == "random" else self.color

    def pick_terms(self) -> Terms:
        """Raise `InputError` for a clock or a position that cannot be played."""
        increment_s = 0 if self.limit_s is None else self.increment_s
        terms = Terms(self.limit_s, increment_s, variant=self.variant, fen=self._pick_fen())
        if not terms.suits_bots:
            raise InputError("the shortest clock that Lichess allows a bot is half a minute")
        return terms

    def notices(self) -> tuple[str, ...]:
        """Say what was dropped from the FEN, or assumed about it."""
        return engine.parse_fen(self.fen).notices if self.variant == "fromPosition" else ()

    def _pick_fen(self) -> str | None:
        if self.variant == "standard":
            return None
        if self.variant == "chess960":
            return chess.Board.from_chess960_pos(random.randrange(CHESS960_POSITIONS)).fen()
        board = engine.parse_fen(self.fen).board
        if board.is_game_over():
            raise InputError("in this position the game is already over")
        return board.fen()
