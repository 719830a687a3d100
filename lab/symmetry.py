"""`python -m lab.symmetry`: check explanations in many random positions."""

import random
from collections.abc import Iterator
from itertools import islice
from typing import Annotated

import chess
import typer

from engine import Weights
from engine.explanation.rows import break_down
from lab.errors import run_command
from lab.jobs.workers import progress_bar

MAX_PLIES = 400
# Neighbouring positions are nearly the same, so only this share of a game's is taken.
TAKEN_SHARE = 0.2


def random_positions(rng: random.Random) -> Iterator[chess.Board]:
    while True:
        board = chess.Board.from_chess960_pos(rng.choice([518, rng.randrange(960)]))
        while (
            board.ply() < MAX_PLIES
            and (moves := list(board.legal_moves))
            and board.occupied != board.kings
        ):
            board.push(rng.choice(moves))
            if rng.random() < TAKEN_SHARE:
                yield board.copy(stack=False)


def main(positions: Annotated[int, typer.Option(min=1)] = 100_000, seed: int = 1) -> None:
    """Check that the rows add up, and that a colour flip negates each. Exits with 1 if not."""
    weights, faults = Weights.load(), 0
    with progress_bar() as bar:
        for board in bar.track(islice(random_positions(random.Random(seed)), positions), positions):
            plain, flipped = break_down(board, weights), break_down(board.mirror(), weights)
            scores = {row.id: row.score for row in plain.rows}
            is_negated = scores == {row.id: -row.score for row in flipped.rows}
            if not (is_negated and sum(scores.values()) == plain.total == -flipped.total):
                faults += 1
                print(board.fen())
    print(f"{positions - faults:,} of {positions:,} positions add up and are symmetric")
    raise typer.Exit(faults > 0)


if __name__ == "__main__":
    run_command(main)
