"""The training loop, in rounds that can be resumed from."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import huber_loss

from engine import Network
from lab.samples.shards import Samples, read_shard, shard_length, shuffled_batches, variant_in
from lab.samples.targets import TEACHER_SCALE_CP, expected_results
from lab.training.checkpoints import load_checkpoint, save_checkpoint
from lab.training.features import features_of
from lab.training.model import Model

BATCH_SIZE = 4096
# The samples of one round are shuffled together, and a checkpoint follows it.
ROUND_POSITIONS = 4_000_000
PEAK_RATE = 2e-3
WARM_UP_SHARE = 0.01
WEIGHT_DECAY = 0.02
# A few scores depend on tactics that no static eval could know, so the loss is only linear beyond
# this error in the expected result.
OUTLIER_ERROR = 0.06


@dataclass(frozen=True)
class Plan:
    training: list[Path]
    held_out: list[Path]
    width: int
    epochs: int
    result_share: float
    # The network to go on from, in place of random weights.
    start: Network | None = None
    peak_rate: float = PEAK_RATE

    def rounds(self) -> list[list[Path]]:
        """The shards of each round. Every epoch deals them out afresh."""
        count = math.ceil(sum(map(shard_length, self.training)) / ROUND_POSITIONS)
        rng = random.Random(1)
        orders = [rng.sample(self.training, len(self.training)) for _ in range(self.epochs)]
        return [order[start::count] for order in orders for start in range(count)]

    def learning_rate(self, progress: float) -> float:
        return self.peak_rate * min(progress / WARM_UP_SHARE, 1 - progress)


class Trainer:
    def __init__(self, plan: Plan, checkpoint: Path, compiled: bool = False) -> None:
        torch.manual_seed(1)
        self.plan = plan
        self.rounds = plan.rounds()
        self.checkpoint = checkpoint
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.model = Model(plan.width, compiled, variant_in(read_shard(plan.held_out[0])))
        if plan.start:
            self.model.start_from(plan.start)
        self.model.to(self.device)
        self.optimiser = torch.optim.AdamW(
            self.model.parameters(), weight_decay=WEIGHT_DECAY, fused=True
        )
        # The training loss and the held-out loss of each finished round.
        self.losses: list[tuple[float, float]] = []
        if checkpoint.exists():
            self._restore()

    def train(self) -> Iterator[int]:
        """Yield the number of finished rounds after each."""
        held_out = shuffled_batches(self.plan.held_out, BATCH_SIZE, seed=0)
        for number in range(len(self.losses), len(self.rounds)):
            batches = shuffled_batches(self.rounds[number], BATCH_SIZE, seed=number)
            losses = [
                self._step(samples, (number + (index + 0.5) / len(batches)) / len(self.rounds))
                for index, samples in enumerate(batches)
            ]
            held_out_losses = [self._loss(samples).item() for samples in held_out]
            self.losses.append((float(np.mean(losses)), float(np.mean(held_out_losses))))
            self._save()
            yield number + 1

    def _loss(self, samples: Samples) -> torch.Tensor:
        for_white = expected_results(samples, self.plan.result_share)
        targets = torch.from_numpy(np.where(samples["black_to_move"], 1 - for_white, for_white))
        predicted = torch.sigmoid(self.model(features_of(samples)) / TEACHER_SCALE_CP)
        return 2 * huber_loss(predicted, targets.to(self.device), delta=OUTLIER_ERROR)

    def _step(self, samples: Samples, progress: float) -> float:
        self.optimiser.param_groups[0]["lr"] = self.plan.learning_rate(progress)
        self.optimiser.zero_grad()
        loss = self._loss(samples)
        loss.backward()
        self.optimiser.step()
        self.model.keep_quantisable()
        return loss.item()

    def _restore(self) -> None:
        saved = load_checkpoint(self.checkpoint)
        self.model.load_state_dict(saved["model"])
        self.optimiser.load_state_dict(saved["optimiser"])
        self.losses = saved["losses"]

    def _save(self) -> None:
        state = {"model": self.model.state_dict(), "optimiser": self.optimiser.state_dict()}
        save_checkpoint(self.checkpoint, state | {"losses": self.losses})
