"""`python -m lab.wdl`: fit winning chances to the engine's own games, and scale a network."""

import json
import random
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, NamedTuple

import chess
import numpy as np
import typer
from scipy.optimize import minimize
from scipy.special import expit

from engine import Engine, Limits, Network
from engine.eval.network_format import network_file
from engine.wdl import MIDDLEGAME_MATERIAL, SHIPPED_MODEL, WdlModel, material_of
from lab.errors import LabError, run_command
from lab.games.adjudication import CAUTIOUS
from lab.games.openings import read_positions
from lab.games.sparring import HASH_MB, play_sparring_game
from lab.jobs.folders import make_folder, open_run_folder, write_atomically
from lab.jobs.workers import CORES, ClusterOption, WorkersOption, progress_bar, run_jobs

GAMES_PER_JOB = 20
USUAL_GAMES = 2000
# Beyond this nearly every game is won, so such a score says nothing about the curve.
MAX_FITTED_SCORE = 400


class Observation(NamedTuple):
    """All from White's side. The result is 1, 0 or -1."""

    score: int
    material: int
    result: int


@dataclass(frozen=True)
class GamesJob:
    path: Path
    network: Path | None
    nodes: int
    openings: list[str]


def observe_games(job: GamesJob) -> tuple[Path, list[Observation]]:
    network, observations = Network.load(job.network), []
    # Each side has an engine of its own, so that neither sees the other's searches.
    by_colour = {colour: Engine(HASH_MB, network=network) for colour in chess.COLORS}
    for opening in job.openings:
        game = play_sparring_game(by_colour, opening, Limits(nodes=job.nodes), CAUTIOUS)
        result = {chess.WHITE: 1, None: 0, chess.BLACK: -1}[game.winner]
        board = game.board.root()
        for move, score in zip(game.board.move_stack, game.white_scores, strict=False):
            if abs(score) <= MAX_FITTED_SCORE:
                observations.append(Observation(score, material_of(board), result))
            board.push(move)
    return job.path, observations


def fit_model(observations: list[Observation]) -> WdlModel:
    """Return the model under which the results are likeliest."""
    if len({result for _, _, result in observations}) < 3:
        raise LabError("the games need wins, draws and losses from close positions: play more")
    scores, materials, results = np.array(observations).T
    extra = materials - MIDDLEGAME_MATERIAL

    def negative_log_likelihood(numbers: list[float]) -> float:
        model = WdlModel(*numbers)
        half_win = model.half_win + model.half_win_slope * extra
        spread = np.maximum(model.spread + model.spread_slope * extra, 1)
        wins, losses = (expit((lead - half_win) / spread) for lead in (scores, -scores))
        chances = np.choose(results + 1, [losses, 1 - wins - losses, wins])
        return float(-np.log(np.maximum(chances, 1e-9)).sum())

    found = minimize(negative_log_likelihood, SHIPPED_MODEL, method="Powell")
    return WdlModel(*map(float, found.x))


def scaled_network(network: Network, factor: float) -> bytes:
    arrays = {name: numbers.tobytes() for name, numbers in network.arrays.items()}
    scale = round(network.arrays["centipawns_per_unit"][0] * factor)
    return network_file(network.width, arrays | {"centipawns_per_unit": np.int32(scale).tobytes()})


def main(
    folder: Annotated[Path, typer.Argument(help="For the games. Name it again to resume.")],
    openings: Annotated[Path, typer.Option(help="Start positions, one for each game.")],
    network: Annotated[Path | None, typer.Option(help="By default, the shipped one.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the network here, scaled to the usual pawn.")
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, help=f"By default, {USUAL_GAMES} if the openings allow.")
    ] = None,
    nodes: Annotated[int, typer.Option(min=1, help="For each move.")] = 20_000,
    workers: WorkersOption = CORES,
    cluster: ClusterOption = None,
) -> None:
    """Print the model for `engine/wdl.py`. With --out, it is the scaled network's."""
    loaded, starts = Network.load(network), read_positions(openings)
    if loaded.variant != "chess":
        raise LabError(f"{network} is for {loaded.variant}, and the model is for standard chess")
    if out and not loaded.is_layered:
        raise LabError(f"{network} has a single layer, and only a layered network can be scaled")
    games = games or min(USUAL_GAMES, len(starts))
    if games > len(starts):
        raise LabError(f"games would repeat: {openings} has openings for only {len(starts)}")
    if out and out.is_dir():
        raise LabError(f"{out} is a folder: --out names the network's file")
    if out:
        make_folder(out.parent)
    recipe = {"network": loaded.checksum, "games": games, "nodes": nodes, "from": openings.name}
    open_run_folder(folder, recipe)
    starts = random.Random(1).sample(starts, games)
    jobs = [
        GamesJob(folder / f"games-{at:06}.json", network, nodes, starts[at : at + GAMES_PER_JOB])
        for at in range(0, games, GAMES_PER_JOB)
    ]
    waiting = [job for job in jobs if not job.path.exists()]
    with progress_bar() as bar:
        task = bar.add_task("Jobs", total=len(jobs), completed=len(jobs) - len(waiting))
        for path, observations in run_jobs(observe_games, waiting, workers, cluster):
            write_atomically(path, json.dumps(observations).encode())
            bar.advance(task)

    rows = chain.from_iterable(json.loads(job.path.read_text()) for job in jobs)
    model = fit_model([Observation(*row) for row in rows])
    if out:
        factor = SHIPPED_MODEL.half_win / model.half_win
        content = scaled_network(loaded, factor)
        Network(content)  # Raises if the engine would refuse it.
        write_atomically(out, content)
        model = WdlModel(*(factor * number for number in model))
        print(f"{out} has its scores multiplied by {factor:.3f}")
    print(WdlModel(*(round(number, 2) for number in model)))


if __name__ == "__main__":
    run_command(main)
