"""The unfinished game of `zeitnot play`, in a file from which the next run takes it up."""

from pathlib import Path
from typing import Literal, Self

import chess
from pydantic import BaseModel, Field

from bot.model.strength import Strength
from bot.play.human_player import PERSON
from bot.play.new_game import NewGame
from bot.sandbox import Game, RefusalError, Terms, rules
from bot.sandbox.series import BOT
from bot.sandbox.site import Site
from engine import InputError

FILE_NAME = "game.json"


class SavedGame(BaseModel):
    version: Literal[1] = 1
    id: str = Field(pattern="^[A-Za-z0-9]{8}$")
    request: NewGame
    strength: Strength
    terms: Terms
    person_is_white: bool
    moves: list[str]
    # Each mover had this much time after their move, and the side to move has `left_s` now.
    clocks_s: list[float]
    left_s: float

    @classmethod
    def of(cls, game: Game, request: NewGame, strength: Strength, clocks_s: list[float]) -> Self:
        return cls(
            id=game.id,
            request=request,
            strength=strength,
            terms=game.terms,
            person_is_white=game.color_of(PERSON),
            moves=game.moves,
            clocks_s=clocks_s,
            left_s=game.clock.left_s(game.board.turn),
        )

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """Return None if there is none. A file that cannot be used is renamed, and so not lost."""
        try:
            saved = cls.model_validate_json(path.read_bytes())
            board = rules.starting_board(saved.terms)
            for uci, _ in zip(saved.moves, saved.clocks_s, strict=True):
                board.push(rules.read_move(board, uci, saved.terms.variant))
        except OSError:
            return None
        except (RefusalError, ValueError):
            kept = path.replace(path.with_suffix(".unreadable"))
            raise InputError(f"the last run's game cannot be read, and is kept as {kept}") from None
        return saved

    def write(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        partial.write_text(self.model_dump_json())
        partial.replace(path)

    def replay(self, site: Site) -> None:
        white, black = (PERSON, BOT) if self.person_is_white else (BOT, PERSON)
        try:
            game = site.start_game(white, black, self.terms, self.id)
            for uci, clock_s in zip(self.moves, self.clocks_s, strict=True):
                _set_clock(game, clock_s - self.terms.increment_s)
                game.move(game.players[game.board.turn], uci)
        except (RefusalError, ValueError) as error:
            raise InputError(f"the last run's game cannot be played on: {error}") from None
        _set_clock(game, self.left_s)


def _set_clock(game: Game, seconds: float) -> None:
    mover: chess.Color = game.board.turn
    if game.clock.running is not None:
        game.add_time(mover, max(seconds, 1) - game.clock.left_s(mover))
