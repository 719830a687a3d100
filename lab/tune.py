"""`python -m lab.tune`: fit the classical evaluation's weights to samples."""

import random
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from lab.errors import run_command
from lab.jobs.folders import make_folder
from lab.jobs.plots import plot_losses
from lab.jobs.workers import progress_bar
from lab.samples.shards import choose_shards, read_shard, shuffled_batches
from lab.tuning.fitting import Batch, Fit
from lab.tuning.weights_file import as_toml

BATCH_SIZE = 16_384
FIRST_RATE = 3.0


def main(
    folders: Annotated[list[Path], typer.Argument(help="Samples from `lab.data`.")],
    out: Annotated[Path, typer.Option(help="The weights file to write.")],
    plot: Annotated[Path | None, typer.Option(help="By default, beside the weights.")] = None,
    positions: Annotated[int, typer.Option(min=1, help="Use about this many.")] = 6_000_000,
    epochs: Annotated[int, typer.Option(min=1)] = 20,
    result_share: Annotated[
        float, typer.Option(min=0, max=1, help="The game result's share of the target.")
    ] = 0.1,
) -> None:
    """Fit the weights, starting from plain material."""
    make_folder(out.parent)
    fit, rng = Fit(), random.Random(1)
    training_losses, held_out_losses = [], []
    with progress_bar() as bar:
        training, held_out = (
            [
                Batch.of(samples, result_share)
                for samples in bar.track(
                    shuffled_batches(map(read_shard, part), BATCH_SIZE, seed=1),
                    description="Tracing",
                )
            ]
            for part in choose_shards(folders, positions)
        )
        for epoch in bar.track(range(epochs), description="Fitting"):
            rng.shuffle(training)
            rate = FIRST_RATE * (1 - epoch / epochs) ** 2
            training_losses.append(float(np.mean([fit.step(batch, rate) for batch in training])))
            held_out_losses.append(float(np.mean([fit.loss(batch) for batch in held_out])))

    out.write_text(as_toml(fit.weights()))
    plot_losses(plot or out.with_suffix(".png"), "Epoch", training_losses, held_out_losses)
    fitted = sum(len(batch.targets) for batch in training)
    print(
        f"{fitted:,} positions: loss {training_losses[-1]:.5f}, held out {held_out_losses[-1]:.5f}"
    )


if __name__ == "__main__":
    run_command(main)
