"""`python -m lab.openings`: varied, roughly level start positions for matches."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import chess
import typer

from engine import Engine, Limits
from lab.errors import LabError, run_command
from lab.jobs.folders import make_folder, write_atomically
from lab.jobs.workers import progress_bar

PLIES = 8
# Each move is drawn from this many of the best, leaving out any that loses more than the margin.
LINES = 5
MOVE_MARGIN_CP = 35
# The position that they reach is searched with this many times the nodes, and must be this level.
CHECK_FACTOR = 10
MAX_SCORE_CP = 50


def level_openings(nodes: int, rng: random.Random) -> Iterator[str]:
    """Yield distinct positions as EPD, without end."""
    engine = Engine(hash_mb=8)
    seen = set()
    while True:
        engine.new_game()
        board = chess.Board()
        while board.ply() < PLIES and not board.is_game_over():
            result = engine.search(board, Limits(nodes=nodes, lines=LINES))
            good = [x for x in result.lines if x.score_cp >= result.score_cp - MOVE_MARGIN_CP]
            board.push(rng.choice(good).moves[0])
        if board.is_game_over() or board.epd() in seen:
            continue
        seen.add(board.epd())
        if abs(engine.search(board, Limits(nodes=CHECK_FACTOR * nodes)).score_cp) <= MAX_SCORE_CP:
            yield board.epd()


def main(
    out: Annotated[Path, typer.Option(help="The EPD file to write.")],
    count: Annotated[int, typer.Option(min=1, max=100_000, help="How many positions.")] = 500,
    nodes: Annotated[int, typer.Option(min=1000, help="For each move.")] = 20_000,
    seed: int = 1,
) -> None:
    """Let the engine play four moves for each side, at random among its best."""
    if out.is_dir():
        raise LabError(f"{out} is a folder: --out names the file to write")
    make_folder(out.parent)
    with progress_bar() as bar:
        found = list(bar.track(islice(level_openings(nodes, random.Random(seed)), count), count))
    header = f"# Made by `python -m lab.openings --count {count} --nodes {nodes} --seed {seed}`."
    write_atomically(out, "\n".join([header, *found, ""]).encode())
    print(f"{count:,} positions in {out}")


if __name__ == "__main__":
    run_command(main)
