"""`python -m lab.reinforce`: train a variant's network on its own games, in generations."""

from pathlib import Path
from typing import Annotated

import typer

from engine import Network
from engine.kernel.nnue.architecture import BLOCK, MAX_WIDTH
from engine.variants import variant_named
from lab.errors import LabError, run_command
from lab.jobs.folders import open_run_folder, write_atomically
from lab.jobs.workers import CORES, ClusterOption, WorkersOption, run_jobs
from lab.samples.shards import SUFFIX, write_shard
from lab.samples.variant_games import GamesJob, make_variant_shard
from lab.training.requirements import CompileOption, require_cpp_compiler, require_trainer

SHARD_POSITIONS = 50_000
# Each generation holds out one more shard, which has this share of its positions.
HELD_OUT_SHARE = 0.02


def main(
    variant: Annotated[str, typer.Argument(help="Such as atomic or crazyhouse.")],
    folder: Annotated[
        Path, typer.Option(help="For each generation's games and network. Name it again to go on.")
    ],
    generations: Annotated[
        int, typer.Option(min=1, help="Stop when the folder has this many.")
    ] = 20,
    start: Annotated[
        Path | None, typer.Option(help="A single-layer network. By default, random weights.")
    ] = None,
    width: Annotated[
        int, typer.Option(min=BLOCK, max=MAX_WIDTH, help="Hidden units, without --start.")
    ] = 256,
    positions: Annotated[int, typer.Option(min=100, help="In each generation.")] = 200_000,
    nodes: Annotated[
        int, typer.Option(min=1, help="No further depth starts after this many.")
    ] = 100,
    black_nodes: Annotated[
        int | None, typer.Option(min=1, help="Black's, where fast games favour one side.")
    ] = None,
    window: Annotated[int, typer.Option(min=1, help="Train on this many generations.")] = 3,
    epochs: Annotated[int, typer.Option(min=1)] = 1,
    rate: Annotated[float, typer.Option(min=0, help="The peak learning rate.")] = 1.5e-3,
    trace_decay: Annotated[
        float, typer.Option(min=0, max=1, help="The lambda of TD(lambda). Long games need more.")
    ] = 0.4,
    compiled: CompileOption = True,
    workers: WorkersOption = CORES,
    cluster: ClusterOption = None,
) -> None:
    """Let a network play itself, train it on the result, and repeat.

    A run may go on with other settings, such as more nodes or a lower rate.
    """
    rules = variant_named(variant)
    if rules.is_standard:
        raise LabError("standard chess learns from a teacher: use `lab.data` and `lab.train`")
    start = network_path(folder, 0) if network_path(folder, 0).exists() else start
    first = Network.load(start) if start else None
    if first and first.is_layered:
        raise LabError(f"{start} is a layered network, and a variant's has a single layer")
    width = first.width if first else width
    require_trainer(width, workers)
    if compiled:
        require_cpp_compiler()
    from lab.training.single_layer_model import SingleLayerModel
    from lab.training.trainer import Plan, Trainer

    open_run_folder(folder, {"variant": rules.name, "width": width})
    if not network_path(folder, 0).exists():
        model = SingleLayerModel(width, variant=rules)
        if first:
            model.start_from(first)
        write_atomically(network_path(folder, 0), model.quantised())

    for number in range(1, generations + 1):
        if network_path(folder, number).exists():
            continue
        jobs = games_jobs(folder, number, positions, (nodes, black_nodes or nodes), trace_decay)
        waiting = [job for job in jobs if not job.path.exists()]
        for path, samples in run_jobs(make_variant_shard, waiting, workers, cluster):
            write_shard(path, samples)
        recent = range(max(number - window + 1, 1), number + 1)
        shards = [path for each in recent for path in sorted(folder.glob(f"{each:04}-*{SUFFIX}"))]
        model = SingleLayerModel(width, compiled, rules, rate)
        model.start_from(Network.load(network_path(folder, number - 1)))
        trainer = Trainer(
            model, Plan(shards, [jobs[0].path], epochs, 0), folder / f"{number:04}.pt"
        )
        for _ in trainer.train():
            pass
        write_atomically(network_path(folder, number), trainer.model.quantised())
        trainer.checkpoint.unlink()
        loss, held_out_loss = trainer.losses[-1]
        print(
            f"{network_path(folder, number)}: loss {loss:.5f}, held out {held_out_loss:.5f}",
            flush=True,
        )


def network_path(folder: Path, generation: int) -> Path:
    return folder / f"{generation:04}.nn"


def games_jobs(
    folder: Path, generation: int, positions: int, nodes: tuple[int, int], trace_decay: float
) -> list[GamesJob]:
    """The first job's shard is the one to hold out."""
    sizes = {f"held-out-{generation:04}": round(HELD_OUT_SHARE * positions)}
    for start in range(0, positions, SHARD_POSITIONS):
        sizes[f"{generation:04}-{start // SHARD_POSITIONS:04}"] = min(
            SHARD_POSITIONS, positions - start
        )
    network = network_path(folder, generation - 1)
    return [
        GamesJob(folder / f"{name}{SUFFIX}", network, name, size, nodes, trace_decay)
        for name, size in sizes.items()
    ]


if __name__ == "__main__":
    run_command(main)
