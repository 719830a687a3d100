"""`python -m lab.soak`"""

from collections import Counter
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from lab.errors import run_command
from lab.soak.run import Faults, soak


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


def main(
    games: Annotated[int, typer.Option(min=1)] = 500,
    seed: Annotated[int, typer.Option(help="Fixes the draws, not the order of threads.")] = 1,
    faults: Annotated[
        Faults,
        typer.Option(help="What fails: the host's network and disk, an external engine, or both."),
    ] = "host",
) -> None:
    """Play through random faults and restarts. Exits with 1 on any violation."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, auto_refresh=False) as progress:
        bar = progress.add_task("games", total=games)
        found = soak(
            games,
            seed,
            lambda done: progress.update(bar, completed=done, refresh=True),
            faults,
        )
    print(f"{found.endings.total()} games in {found.simulated_s / 3600:.1f} simulated hours")
    print(f"endings: {_listed(found.endings)}\nevents: {_listed(found.counts)}")
    print(f"the busiest minute had {found.busiest_minute} requests")
    for when, used in found.usage.items():
        held = f"{used.threads} threads, {used.sockets} sockets, {used.processes} engine processes"
        print(f"{when}: {held}, {used.memory_mb:.1f} MB")
    for flag in found.excused_flags:
        print(f"no time to move: {flag}")
    print("\n".join(found.violations) or "no violation")
    raise typer.Exit(1 if found.violations else 0)


if __name__ == "__main__":
    run_command(main)
