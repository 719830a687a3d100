"""`python -m lab.data`: scored quiet positions from games played here."""

import random
from collections.abc import Iterator
from itertools import count, takewhile
from pathlib import Path
from typing import Annotated

import typer

from lab.errors import run_command
from lab.games.openings import read_positions
from lab.games.players import Player, RunningPlayer
from lab.jobs.folders import open_run_folder
from lab.jobs.workers import CORES, ClusterOption, WorkersOption, progress_bar, run_jobs
from lab.samples.network_teacher import VisitsJob, make_visits_shard
from lab.samples.shards import SUFFIX, Samples, shard_length, write_shard
from lab.samples.stockfish_file import TEACHER_SUFFIX, load_teacher
from lab.samples.uci_teacher import ShardJob, make_shard


def checked_teacher(teacher: str) -> Path | Player:
    """Raise now if the file cannot be read, or if the engine refuses an option."""
    if teacher.endswith(TEACHER_SUFFIX) and "," not in teacher:
        load_teacher(Path(teacher))
        return Path(teacher)
    player = Player.parse(teacher)
    RunningPlayer(player).close()
    return player


def run_job(job: ShardJob | VisitsJob) -> tuple[int, Samples]:
    return make_visits_shard(job) if isinstance(job, VisitsJob) else make_shard(job)


def main(
    folder: Annotated[Path, typer.Argument(help="Where the shards go. Run again to resume.")],
    openings: Annotated[list[Path], typer.Argument(help="Files of start positions.")],
    positions: Annotated[int, typer.Option(min=1, help="Stop at this many.")] = 3_000_000,
    play_depth: Annotated[int, typer.Option(min=1, max=20, help="Of our own games.")] = 3,
    teacher: Annotated[
        str, typer.Option(help="A UCI engine, or Stockfish 17's .nnue file.")
    ] = "stockfish",
    teacher_depth: Annotated[
        int, typer.Option(min=1, help="For a UCI engine. 1 asks for its static evaluation.")
    ] = 1,
    games_per_shard: Annotated[int, typer.Option(min=1)] = 1500,
    seed: int = 1,
    workers: WorkersOption = CORES,
    cluster: ClusterOption = None,
) -> None:
    """Generate training samples by self-play."""
    scorer = checked_teacher(teacher)
    starts = [position for path in openings for position in read_positions(path)]
    names = [path.name for path in openings]
    settings = {"depths": [play_depth, teacher_depth], "seed": seed, "games": games_per_shard}
    open_run_folder(folder, {"teacher": teacher, "openings": names} | settings)
    made = list(folder.glob(f"*{SUFFIX}"))
    total = sum(map(shard_length, made))
    last = max((int(path.stem) for path in made if path.stem.isdecimal()), default=0)

    def shard_path(index: int) -> Path:
        return folder / f"{index:06}{SUFFIX}"

    def missing_shards() -> Iterator[ShardJob | VisitsJob]:
        # Gaps are filled whatever the total, since a training run may have listed those shards.
        for index in takewhile(lambda index: index < last or total < positions, count()):
            if not shard_path(index).exists():
                chosen = random.Random(f"{seed} {index}").choices(starts, k=games_per_shard)
                games = index, f"{seed} {index} games", chosen, play_depth
                if isinstance(scorer, Path):
                    yield VisitsJob(*games, scorer)
                else:
                    yield ShardJob(*games, scorer, teacher_depth)

    with progress_bar() as bar:
        task = bar.add_task("Positions", total=positions, completed=total)
        for index, samples in run_jobs(run_job, missing_shards(), workers, cluster):
            write_shard(shard_path(index), samples)
            total += len(samples)
            bar.update(task, completed=total)
    print(f"{total:,} positions in {folder}")


if __name__ == "__main__":
    run_command(main)
