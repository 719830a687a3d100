"""`python -m lab.check_human`: how much like a person the rated opponent plays."""

from collections.abc import Callable, Iterator
from typing import Annotated

import typer

from lab.benchmarking.figures import Figure
from lab.errors import LabError, run_command
from lab.games.players import Player
from lab.human.game_checks import check_habits, check_ladder, check_mates, check_odds
from lab.human.games import GamesArgument, read_games
from lab.human.move_checks import Trial, check_errors, check_guesses, check_openings, check_speed
from lab.jobs.workers import CORES, WorkersOption

CHECKS: dict[str, Callable[[Trial], Iterator[Figure]]] = {
    "guesses": check_guesses,
    "errors": check_errors,
    "openings": check_openings,
    "mates": check_mates,
    "ladder": check_ladder,
    "habits": check_habits,
    "odds": check_odds,
    "speed": check_speed,
}


def main(
    table: GamesArgument,
    names: Annotated[
        list[str] | None, typer.Argument(help=f"Any of {', '.join(CHECKS)}. By default, all.")
    ] = None,
    positions: Annotated[int, typer.Option(min=1, help="Judged in each band.")] = 5000,
    games: Annotated[int, typer.Option(min=2, help="In each match.")] = 400,
    judge: Annotated[str, typer.Option(help="It judges moves, and defends endings.")] = "stockfish",
    workers: WorkersOption = CORES,
) -> None:
    """Measure the rated opponent against its targets. Exits with 1 if one is missed."""
    if unknown := set(names or ()) - CHECKS.keys():
        raise LabError(f"{min(unknown)} is not one of {', '.join(CHECKS)}")
    training, held_out = read_games(table)
    trial = Trial(held_out, training + held_out, positions, games, Player.parse(judge), workers)
    all_met = True
    for name in names or CHECKS:
        for figure in CHECKS[name](trial):
            print(figure, flush=True)
            all_met &= figure.is_met
    raise typer.Exit(0 if all_met else 1)


if __name__ == "__main__":
    run_command(main)
