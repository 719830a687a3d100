"""`python -m lab.spsa`: tune the search's margins by play.

This is simultaneous perturbation stochastic approximation (SPSA). Each step moves every margin up
or down at random, plays that set against the opposite one, and shifts the margins a little towards
the winner.
"""

import json
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from engine.eval.selection import Evaluation
from engine.search.threads import shipped_margins
from lab.errors import run_command
from lab.games.openings import read_positions
from lab.games.sparring import SparringJob, spar
from lab.jobs.folders import open_run_folder, write_atomically
from lab.jobs.workers import CORES, ClusterOption, WorkersOption, progress_bar, run_jobs

PAIRS_PER_STEP = 2
# A margin is perturbed by this share of its starting value, and at least by 1 or as listed.
PERTURBATION_SHARE = 0.25
MIN_PERTURBATIONS = {"tempo": 8, "search_shallower": 5, "history_bonus_lead": 20}
# The share of a perturbation by which one net win moves a margin, at the start and at the end.
# It is divided by the square root of the games, so that chance moves a margin as far in any run.
FIRST_RATE, LAST_RATE = 1.3, 0.2
# The margins that may be zero or less. The search divides by some of the others.
SIGNED = ("tempo",)


def rounded(margins: dict[str, float]) -> dict[str, int]:
    return {name: round(v) if name in SIGNED else max(round(v), 1) for name, v in margins.items()}


def main(
    folder: Annotated[Path, typer.Argument(help="For the result. Name it again to resume.")],
    openings: Annotated[Path, typer.Option(help="Start positions, such as lab/openings.epd.")],
    evaluation: Evaluation = "network",
    games: Annotated[int, typer.Option(min=1)] = 10_000,
    nodes: Annotated[int, typer.Option(min=1, help="For each move.")] = 10_000,
    workers: WorkersOption = CORES,
    cluster: ClusterOption = None,
) -> None:
    """Tune from the shipped margins. Test the result in a match before shipping it."""
    start, starts = shipped_margins(evaluation), read_positions(openings)
    open_run_folder(folder, {"start": start, "games": games, "nodes": nodes, "from": openings.name})
    perturbations = {
        n: max(PERTURBATION_SHARE * v, MIN_PERTURBATIONS.get(n, 1)) for n, v in start.items()
    }
    steps, state = max(games // (2 * PAIRS_PER_STEP), 1), folder / "state.json"
    done, margins = 0, {name: float(value) for name, value in start.items()}
    if state.exists():
        done, margins = json.loads(state.read_text())

    def jobs(first_step: int) -> Iterator[SparringJob]:
        for step in range(first_step, steps):
            rng = random.Random(step)
            shifts = {name: rng.choice((-size, size)) for name, size in perturbations.items()}
            up, down = (rounded({n: margins[n] + s * shifts[n] for n in start}) for s in (1, -1))
            yield SparringJob(evaluation, up, down, nodes, rng.choices(starts, k=PAIRS_PER_STEP))

    with progress_bar() as bar:
        task = bar.add_task("Steps", total=steps, completed=done)
        for job, pair_scores in run_jobs(spar, jobs(done), workers, cluster):
            net_wins = sum(4 * score - 2 for score in pair_scores)
            rate = (FIRST_RATE + (LAST_RATE - FIRST_RATE) * done / steps) / math.sqrt(games)
            for name in margins:
                margins[name] += rate * net_wins * (job.first[name] - job.second[name]) / 2
            done += 1
            write_atomically(state, json.dumps([done, margins]).encode())
            bar.advance(task)
    print(*(f"{name} = {value}" for name, value in rounded(margins).items()), sep="\n")


if __name__ == "__main__":
    run_command(main)
