"""`python -m lab.openings`: varied, roughly level start positions for matches."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Annotated

import chess
import typer

from engine import Engine, Limits
from engine.variants import Variant, variant_named, variant_of
from lab.errors import LabError, run_command
from lab.games.openings import VariantOption
from lab.jobs.folders import make_folder, write_atomically
from lab.jobs.workers import progress_bar

PLIES = 8
# Each move is drawn from this many of the best, leaving out any that loses more than the margin.
LINES, VARIANT_LINES = 5, 20
MOVE_MARGIN_CP = 35
# The position that they reach is searched with this many times the nodes, and must be this level.
CHECK_FACTOR = 10
MAX_SCORE_CP = 50


def candidate_moves(engine: Engine, board: chess.Board, nodes: int) -> list[chess.Move]:
    """Most variants start far from level, so there the aim is a score of 0, and not the best."""
    is_standard = variant_of(board).is_standard
    lines = engine.search(
        board, Limits(nodes=nodes, lines=LINES if is_standard else VARIANT_LINES)
    ).lines
    faults = [-line.score_cp if is_standard else abs(line.score_cp) for line in lines]
    return [
        x.moves[0]
        for x, fault in zip(lines, faults, strict=True)
        if fault <= min(faults) + MOVE_MARGIN_CP
    ]


def level_openings(variant: Variant, nodes: int, rng: random.Random) -> Iterator[str]:
    """Yield distinct positions as EPD, without end."""
    engine = Engine(hash_mb=8)
    seen = set()
    while True:
        engine.new_game()
        board = variant.board()
        while board.ply() < PLIES and not board.is_game_over():
            board.push(rng.choice(candidate_moves(engine, board, nodes)))
        if board.is_game_over() or board.epd() in seen:
            continue
        seen.add(board.epd())
        if abs(engine.search(board, Limits(nodes=CHECK_FACTOR * nodes)).score_cp) <= MAX_SCORE_CP:
            yield board.epd()


def main(
    out: Annotated[Path, typer.Option(help="The EPD file to write.")],
    count: Annotated[int, typer.Option(min=1, max=100_000, help="How many positions.")] = 500,
    nodes: Annotated[int, typer.Option(min=1000, help="For each move.")] = 20_000,
    variant: VariantOption = "chess",
    seed: int = 1,
) -> None:
    """Let the engine play four moves for each side, at random among its best."""
    if out.is_dir():
        raise LabError(f"{out} is a folder: --out names the file to write")
    rules = variant_named(variant)
    make_folder(out.parent)
    with progress_bar() as bar:
        found = list(
            bar.track(islice(level_openings(rules, nodes, random.Random(seed)), count), count)
        )
    arguments = f"--count {count} --nodes {nodes} --seed {seed}"
    arguments += "" if rules.is_standard else f" --variant {rules.name}"
    header = f"# Made by `python -m lab.openings {arguments}`."
    write_atomically(out, "\n".join([header, *found, ""]).encode())
    print(f"{count:,} positions in {out}")


if __name__ == "__main__":
    run_command(main)
