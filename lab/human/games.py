"""Reads the table of people's games, and holds some out. docs/human.md gives its format."""

import csv
import lzma
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import chess
import typer

from lab.errors import LabError

# Lichess's ratings of earlier years meant something else.
FIRST_YEAR = 2017
HELD_OUT_SHARE = 0.05

GamesArgument = Annotated[
    Path, typer.Argument(help="A table of games, as docs/human.md describes.")
]


@dataclass(frozen=True)
class HumanGame:
    line_number: int
    # Indexed by `chess.Color`, so Black's comes first.
    ratings: tuple[int, int]
    base_seconds: int
    increment_seconds: int
    sans: str

    @property
    def estimated_seconds(self) -> int:
        """The length by which Lichess names a game's speed."""
        return self.base_seconds + 40 * self.increment_seconds

    def positions(self) -> Iterator[tuple[chess.Board, chess.Move]]:
        """Yield the board before each move, with that move. It is the same board each time."""
        board = chess.Board()
        for san in self.sans.split():
            try:
                move = board.parse_san(san)
            except ValueError as error:
                raise LabError(f"the game on line {self.line_number}: {error}") from None
            yield board, move
            board.push(move)


def read_games(path: Path) -> tuple[list[HumanGame], list[HumanGame]]:
    """Return the games for training and those held out, each in a fixed random order."""
    games = []
    try:
        with lzma.open(path, "rt", encoding="utf-8-sig", newline="") as text:
            table = csv.DictReader(text, delimiter="\t", restval="")
            for row in table:
                if int(row["year"]) >= FIRST_YEAR:
                    games.append(_game_of(row, table.line_num))
    except (OSError, EOFError, lzma.LZMAError, UnicodeDecodeError, csv.Error) as error:
        raise LabError(f"cannot read {path} as a table compressed by xz: {error}") from None
    except KeyError as error:
        raise LabError(f"{path} has no column {error}") from None
    except ValueError as error:
        raise LabError(f"{path}, line {table.line_num}: {error}") from None
    if len(games) * HELD_OUT_SHARE < 1:
        raise LabError(f"{path} has only {len(games)} games from {FIRST_YEAR} on, which is too few")
    random.Random(1).shuffle(games)
    held_out = int(len(games) * HELD_OUT_SHARE)
    return games[held_out:], games[:held_out]


def _game_of(row: dict[str, str], line_number: int) -> HumanGame:
    return HumanGame(
        line_number,
        (int(row["black_rating"]), int(row["white_rating"])),
        int(row["base_seconds"]),
        int(row["increment_seconds"]),
        row["moves"],
    )
