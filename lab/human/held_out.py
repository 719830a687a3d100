"""Positions from the held-out games, by the rating of the person to move."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

import chess

from lab.human.games import HumanGame

BANDS = (range(800, 1200), range(1200, 1600), range(1600, 2000), range(2000, 2400))
# Earlier moves are mostly remembered, not found.
FIRST_PLY = 10
# These are the estimated lengths of blitz and rapid games.
BLITZ_AND_RAPID_S = range(180, 1500)
POSITIONS_PER_JOB = 100


@dataclass(frozen=True)
class Turn:
    """A person's move in a game."""

    game: HumanGame
    ply: int

    @property
    def rating(self) -> int:
        return self.game.ratings[self.ply % 2 == 0]

    def replay(self) -> tuple[chess.Board, chess.Move]:
        return next(
            (board, move) for board, move in self.game.positions() if board.ply() == self.ply
        )


def band_name(band: range) -> str:
    return f"{band.start} to {band.stop}"


def turns_of(games: list[HumanGame]) -> Iterator[Turn]:
    for game in games:
        if game.estimated_seconds in BLITZ_AND_RAPID_S:
            yield from (Turn(game, ply) for ply in range(len(game.sans.split())))


def sample_in_jobs(games: list[HumanGame], band: range, count: int) -> list[list[Turn]]:
    """Draw up to `count` turns past the opening, and deal them into jobs."""
    turns = [turn for turn in turns_of(games) if turn.ply >= FIRST_PLY and turn.rating in band]
    turns = random.Random(1).sample(turns, min(count, len(turns)))
    return [turns[at : at + POSITIONS_PER_JOB] for at in range(0, len(turns), POSITIONS_PER_JOB)]
