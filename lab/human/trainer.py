"""Trains the move predictor, in rounds that can be resumed from."""

import math
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from lab.human.batches import Batch, batches, read_all
from lab.human.model import HumanModel
from lab.training.checkpoints import load_checkpoint, save_checkpoint

# The positions of this many files are shuffled together, and a checkpoint follows them.
FILES_PER_ROUND = 30
WARM_UP_SHARE = 0.01
# Muon trains the matrices between layers in fewer steps than AdamW, which trains the tables.
TABLE_RATE, TABLE_DECAY = 3e-3, 0.05
MATRIX_RATE, MATRIX_DECAY = 5e-3, 0.02


class HumanTrainer:
    """The held-out loss only shows progress. Nothing is chosen by it."""

    def __init__(
        self, training: list[Path], held_out: list[Path], epochs: int, checkpoint: Path
    ) -> None:
        torch.manual_seed(1)
        rng, count = random.Random(1), math.ceil(len(training) / FILES_PER_ROUND)
        orders = [rng.sample(training, len(training)) for _ in range(epochs)]
        self.rounds = [order[start::count] for order in orders for start in range(count)]
        self.model = HumanModel()
        self._held_out = held_out
        self._checkpoint = checkpoint
        matrices, others = self.model.split_parameters()
        self._optimisers = (
            torch.optim.Muon(matrices, MATRIX_RATE, MATRIX_DECAY),
            torch.optim.AdamW(
                others, TABLE_RATE, (0.9, 0.99), weight_decay=TABLE_DECAY, fused=True
            ),
        )
        # The training loss and the held-out loss of each finished round.
        self.losses: list[tuple[float, float]] = []
        if checkpoint.exists():
            saved = load_checkpoint(checkpoint)
            self.model.load_state_dict(saved["model"])
            for optimiser, state in zip(self._optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
            self.losses = saved["losses"]

    def train(self) -> Iterator[int]:
        """Yield the number of finished rounds after each."""
        held_out = list(batches(read_all(self._held_out)))
        for number in range(len(self.losses), len(self.rounds)):
            scored, done, losses = read_all(self.rounds[number]), 0, []
            for batch in batches(scored, seed=number):
                share = (done + len(batch.played) / 2) / len(scored.positions)
                losses.append(self._step(batch, (number + share) / len(self.rounds)))
                done += len(batch.played)
            held_out_losses = [self._loss(batch).item() for batch in held_out]
            self.losses.append((float(np.mean(losses)), float(np.mean(held_out_losses))))
            optimisers = [optimiser.state_dict() for optimiser in self._optimisers]
            state = {"model": self.model.state_dict(), "optimisers": optimisers}
            save_checkpoint(self._checkpoint, state | {"losses": self.losses})
            yield number + 1

    def _loss(self, batch: Batch) -> torch.Tensor:
        return cross_entropy(self.model(batch), torch.from_numpy(batch.played))

    def _step(self, batch: Batch, progress: float) -> float:
        loss = self._loss(batch)
        self.model.zero_grad()
        torch.autograd.backward(loss)
        for optimiser, rate in zip(self._optimisers, (MATRIX_RATE, TABLE_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(progress / WARM_UP_SHARE, 1 - progress)
            optimiser.step()
        return loss.item()
