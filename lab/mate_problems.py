"""`python -m lab.mate_problems`: how many forced mates each engine finds in a fixed time."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from lab.errors import run_command
from lab.games.openings import read_positions
from lab.games.players import Player, RunningPlayer


def main(
    problems: Annotated[Path, typer.Argument(help="Positions in which the side to move mates.")],
    players: Annotated[list[str], typer.Argument(help="As for `lab.match`.")],
    move_ms: Annotated[int, typer.Option(min=1, help="For each position.")] = 200,
) -> None:
    """A mate of any length counts. The engines take turns, and need the machine to themselves."""
    positions, found = read_positions(problems), [0] * len(players)
    with ExitStack() as stack:
        engines = [stack.enter_context(RunningPlayer(Player.parse(each))) for each in players]
        for fen in positions:
            for index, running in enumerate(engines):
                running.new_game()
                reply = running.go(f"position fen {fen} 0 1", f"movetime {move_ms}")
                found[index] += (reply.number("mate") or 0) > 0
    for player, count in zip(players, found, strict=True):
        print(f"{player}: {count} of {len(positions)}")


if __name__ == "__main__":
    run_command(main)
