"""The game that a person asks for."""

import random
from dataclasses import replace
from typing import Literal

import chess
from pydantic import Field

import engine
from bot.config.values import Variant
from bot.lichess.limits import INCREMENTS_S, INITIAL_TIMES_S
from bot.lichess.variants import VARIANTS
from bot.model.strength import Strength
from bot.sandbox import Terms
from bot.web.page_socket import PageRequest
from engine import InputError

CHESS960_POSITIONS = 960

Color = Literal["white", "black"]
Odds = Literal["knight", "rook", "queen"]
# By custom, the piece that is given is the one on the queenside.
ODDS_FILES: dict[Odds, int] = {"rook": 0, "knight": 1, "queen": 3}


class NewGame(PageRequest):
    ask: Literal["start"]
    color: Literal["white", "black", "random"]
    level: int = Field(default=engine.FULL_STRENGTH, ge=1, le=engine.FULL_STRENGTH)
    rating: int | None = Field(default=None, ge=engine.RATINGS[0], le=engine.RATINGS[-1])
    odds: Odds | None = None
    limit_s: int | None = Field(ge=0, le=max(INITIAL_TIMES_S))  # None for no clock
    increment_s: int = Field(ge=0, le=max(INCREMENTS_S))
    variant: Variant
    fen: str = ""

    @property
    def strength(self) -> Strength:
        chosen = Strength.of_rating(self.rating) if self.rating else Strength.of_level(self.level)
        return chosen.in_variant(VARIANTS[self.variant].has_usual_rules)

    def pick_color(self) -> Color:
        return random.choice(("white", "black")) if self.color == "random" else self.color

    def pick_terms(self, color: Color) -> Terms:
        """`color` is the person's. Raise `InputError` for a game that cannot be played."""
        increment_s = 0 if self.limit_s is None else self.increment_s
        terms = Terms(self.limit_s, increment_s, variant=self.variant, fen=self._pick_fen())
        if self.odds:
            if self.variant != "standard" or not self.strength.is_full:
                raise InputError("odds are given only in standard chess, at full strength")
            terms = replace(terms, variant="fromPosition", fen=_fen_with_odds(self.odds, color))
        if not terms.suits_bots:
            raise InputError("the shortest clock that Lichess allows a bot is half a minute")
        return terms

    def notices(self) -> tuple[str, ...]:
        """Say what was dropped from the FEN, or assumed about it."""
        return engine.parse_fen(self.fen).notices if self.variant == "fromPosition" else ()

    def _pick_fen(self) -> str | None:
        if self.variant == "chess960":
            return chess.Board.from_chess960_pos(random.randrange(CHESS960_POSITIONS)).fen()
        if self.variant != "fromPosition":
            return None
        board = engine.parse_fen(self.fen).board
        if board.is_game_over():
            raise InputError("in this position the game is already over")
        return board.fen()


def _fen_with_odds(odds: Odds, persons_color: Color) -> str:
    board = chess.Board()
    board.remove_piece_at(chess.square(ODDS_FILES[odds], 7 if persons_color == "white" else 0))
    return board.fen()
