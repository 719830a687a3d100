"""`python -m lab.train`: from samples to a network file."""

import json
from pathlib import Path
from typing import Annotated

import typer

from engine import Network
from engine.kernel.nnue.architecture import BLOCK, MAX_WIDTH
from lab.errors import LabError, run_command
from lab.jobs.folders import make_folder, open_run_folder, write_atomically
from lab.jobs.plots import plot_losses
from lab.jobs.workers import CORES, progress_bar
from lab.samples.shards import choose_shards, read_shard, shard_length, variant_in
from lab.training.requirements import CompileOption, require_cpp_compiler, require_trainer

SORTING_POSITIONS = 10_000


def main(
    data: Annotated[list[Path], typer.Argument(help="Samples from `lab.data`.")],
    folder: Annotated[
        Path, typer.Option(help="For the checkpoint and the plot. Name it again to resume.")
    ],
    out: Annotated[Path | None, typer.Option(help="By default, network.nn in the folder.")] = None,
    width: Annotated[
        int, typer.Option(min=BLOCK, max=MAX_WIDTH, help="Of each accumulator.")
    ] = 512,
    epochs: Annotated[int, typer.Option(min=1)] = 10,
    positions: Annotated[int, typer.Option(min=1, help="Use about this many.")] = 10**12,
    result_share: Annotated[
        float, typer.Option(min=0, max=1, help="The game result's share of the target.")
    ] = 0.0,
    threads: Annotated[int, typer.Option(min=1)] = CORES,
    compiled: CompileOption = True,
    single_layer: Annotated[
        bool, typer.Option("--single-layer", help="No king buckets and no hidden layers.")
    ] = False,
) -> None:
    """Train a network. A single-layer one uses a GPU if there is one."""
    require_trainer(width, threads)
    out = out or folder / "network.nn"
    if out.is_dir():
        raise LabError(f"{out} is a folder: --out names the network's file")
    from lab.training.layered_model import LayeredModel
    from lab.training.single_layer_model import SingleLayerModel
    from lab.training.trainer import Plan, Trainer
    from lab.training.unit_order import with_sorted_units

    # Check every argument before the settings are recorded, so a mistake does not spoil the folder.
    data = [each.resolve() for each in data]
    split = choose_shards(data, positions)
    variant = variant_in(read_shard(split[1][0]))
    is_layered = variant.is_standard and not single_layer
    if compiled and not is_layered:
        require_cpp_compiler()
    make_folder(out.parent)
    settings = {"width": width, "epochs": epochs, "positions": positions, "results": result_share}
    open_run_folder(
        folder, settings | {"layered": is_layered, "data": [str(each) for each in data]}
    )
    # The data may grow while this runs, and a resumed run must see the same shards.
    listing = folder / "shards.json"
    if not listing.exists():
        write_atomically(listing, json.dumps(split, default=str).encode())
    training, held_out = ([Path(name) for name in part] for part in json.loads(listing.read_text()))

    model = LayeredModel(width) if is_layered else SingleLayerModel(width, compiled, variant)
    plan = Plan(training, held_out, epochs, result_share)
    trainer = Trainer(model, plan, folder / "checkpoint.pt")
    with progress_bar() as bar:
        task = bar.add_task("Rounds", total=trainer.rounds, completed=len(trainer.losses))
        for finished in trainer.train():
            plot_losses(folder / "loss.png", "Round", *zip(*trainer.losses, strict=True))
            held_out_loss = f"Held-out loss {trainer.losses[-1][1]:.5f}"
            bar.update(task, completed=finished, description=held_out_loss)

    content = trainer.model.quantised()
    network = Network(content)  # Raises if the engine would refuse it.
    if is_layered:
        content = with_sorted_units(network, read_shard(held_out[0])[:SORTING_POSITIONS])
    write_atomically(out, content)
    print(
        f"{sum(map(shard_length, training)):,} positions on {trainer.device}:"
        f" loss {trainer.losses[-1][0]:.6f}, held out {trainer.losses[-1][1]:.6f}"
    )


if __name__ == "__main__":
    run_command(main)
