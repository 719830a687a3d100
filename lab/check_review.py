"""`python -m lab.check_review`: how far the review agrees with Lichess, and whether it is true."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from lab.benchmarking.figures import Figure
from lab.coach.agreement import check_games, check_puzzles, part_of, read_analysed, read_puzzles
from lab.errors import LabError, run_command
from lab.jobs.workers import CORES, WorkersOption


def main(
    games: Annotated[
        Path | None, typer.Option(help="PGN as Lichess exports it, with its analysis.")
    ] = None,
    puzzles: Annotated[Path | None, typer.Option(help="Lichess's puzzles, as CSV.")] = None,
    most_games: Annotated[int, typer.Option(min=1)] = 200,
    most_puzzles: Annotated[int, typer.Option(min=1)] = 4000,
    held_out: Annotated[
        bool, typer.Option("--held-out/--working", help="Which half of each file to use.")
    ] = True,
    workers: WorkersOption = CORES,
) -> None:
    """Measure the review against its targets. Exits with 1 if one is missed."""
    if not games and not puzzles:
        raise LabError("give --games, --puzzles or both")

    def figures() -> Iterator[Figure]:
        if games:
            yield from check_games(part_of(read_analysed(games), held_out, most_games), workers)
        if puzzles:
            yield from check_puzzles(
                part_of(read_puzzles(puzzles), held_out, most_puzzles), workers
            )

    all_met = True
    for figure in figures():
        print(figure, flush=True)
        all_met &= figure.is_met
    raise typer.Exit(0 if all_met else 1)


if __name__ == "__main__":
    run_command(main)
