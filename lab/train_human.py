"""`python -m lab.train_human`: from people's games to the model of their moves."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from engine import Network
from engine.human.model_file import model_file
from lab.errors import LabError, run_command
from lab.human.games import GamesArgument, read_games
from lab.human.scoring import score_games, scoring_jobs
from lab.jobs.folders import make_folder, open_run_folder, write_atomically
from lab.jobs.plots import plot_losses
from lab.jobs.workers import CORES, WorkersOption, progress_bar, run_jobs

# This many files of held-out games show the progress of training.
VALIDATION_FILES = 2


def main(
    games: GamesArgument,
    folder: Annotated[
        Path, typer.Option(help="For the scores and the checkpoint. Name it again to resume.")
    ],
    out: Annotated[Path | None, typer.Option(help="By default, human.nn in the folder.")] = None,
    epochs: Annotated[int, typer.Option(min=1)] = 3,
    most_games: Annotated[int, typer.Option(min=1, help="Train on at most this many.")] = 10**9,
    workers: WorkersOption = CORES,
) -> None:
    """Score every move of people's games, and train the model that predicts their choices."""
    if not find_spec("torch"):
        raise LabError("training needs PyTorch: pip install -e '.[train]'")
    out = out or folder / "human.nn"
    if out.is_dir():
        raise LabError(f"{out} is a folder: --out names the model's file")
    training_games, held_out_games = read_games(games)
    make_folder(out.parent)
    recipe = {"games": len(training_games), "network": Network.load().checksum}
    open_run_folder(folder, recipe | {"epochs": epochs, "most_games": most_games})

    training = list(scoring_jobs(folder, "training", training_games[:most_games]))
    held_out = list(scoring_jobs(folder, "held-out", held_out_games))[:VALIDATION_FILES]
    missing = [job for job in held_out + training if not job.path.exists()]
    with progress_bar() as bar:
        for _ in bar.track(
            run_jobs(score_games, missing, workers), len(missing), description="Scoring"
        ):
            pass

    # PyTorch is imported only now, since its threads would not survive the workers' fork.
    import torch

    from lab.human.trainer import HumanTrainer

    torch.set_num_threads(workers)
    training_files, held_out_files = ([job.path for job in jobs] for jobs in (training, held_out))
    trainer = HumanTrainer(training_files, held_out_files, epochs, folder / "checkpoint.pt")
    with progress_bar() as bar:
        task = bar.add_task("Training", total=len(trainer.rounds), completed=len(trainer.losses))
        for finished in trainer.train():
            plot_losses(folder / "loss.png", "Round", *zip(*trainer.losses, strict=True))
            bar.update(task, completed=finished)
    write_atomically(out, model_file(trainer.model.quantised()))
    loss, held_out_loss = trainer.losses[-1]
    print(f"Wrote {out}: loss {loss:.4f}, held out {held_out_loss:.4f}")


if __name__ == "__main__":
    run_command(main)
