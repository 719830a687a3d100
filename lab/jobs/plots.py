"""Loss curves."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure


def plot_losses(
    path: Path, step_name: str, training: Sequence[float], held_out: Sequence[float]
) -> None:
    figure = Figure(figsize=(6, 3.5), layout="constrained")
    axes = figure.add_subplot(xlabel=step_name, ylabel="Loss")
    axes.plot(range(1, len(training) + 1), training, label="Training")
    axes.plot(range(1, len(held_out) + 1), held_out, label="Held out")
    axes.legend()
    axes.grid(alpha=0.3)
    figure.savefig(path, dpi=120)
