"""The training loop, in rounds that can be resumed from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import huber_loss

from lab.samples.shards import Samples, read_part, read_shard, shard_length, shuffled_batches
from lab.samples.targets import TEACHER_SCALE_CP, expected_results
from lab.training.checkpoints import load_checkpoint, save_checkpoint
from lab.training.layered_model import LayeredModel
from lab.training.single_layer_model import SingleLayerModel

# The samples of one round are shuffled together, and a checkpoint follows it.
ROUND_POSITIONS = 16_000_000
HELD_OUT_POSITIONS = 300_000
WARM_UP_SHARE = 0.01
# A few scores depend on tactics that no static eval could know, so the loss is only linear beyond
# this error in the expected result.
OUTLIER_ERROR = 0.06


@dataclass(frozen=True)
class Plan:
    training: list[Path]
    held_out: list[Path]
    epochs: int
    result_share: float


def share_of_peak_rate(progress: float) -> float:
    return min(progress / WARM_UP_SHARE, 1 - progress)


def parts_needed(shards: list[Path], most_positions: int) -> int:
    return math.ceil(sum(map(shard_length, shards)) / most_positions)


class Trainer:
    """A round takes a part of every shard, so that each batch comes from many different games."""

    def __init__(
        self, model: LayeredModel | SingleLayerModel, plan: Plan, checkpoint: Path
    ) -> None:
        self.plan = plan
        self.checkpoint = checkpoint
        self._rounds_per_epoch = parts_needed(plan.training, ROUND_POSITIONS)
        self.rounds = plan.epochs * self._rounds_per_epoch
        has_gpu = model.can_use_gpu and torch.cuda.is_available()
        self.device = torch.device("cuda" if has_gpu else "cpu")
        self.model = model.to(self.device)
        self.optimisers = self.model.optimisers()
        # The training loss and the held-out loss of each finished round.
        self.losses: list[tuple[float, float]] = []
        if checkpoint.exists():
            self._restore()

    def train(self) -> Iterator[int]:
        """Yield the number of finished rounds after each."""
        for path in self.plan.training + self.plan.held_out:
            read_shard(path)  # Raises if it is damaged.
        parts = parts_needed(self.plan.held_out, HELD_OUT_POSITIONS)
        held_out = self._batches(self.plan.held_out, 0, parts)
        for number in range(len(self.losses), self.rounds):
            batches = self._batches(self.plan.training, number, self._rounds_per_epoch)
            losses = [
                self._step(samples, (number + (index + 0.5) / len(batches)) / self.rounds)
                for index, samples in enumerate(batches)
            ]
            held_out_losses = [self._loss(samples).item() for samples in held_out]
            self.losses.append((float(np.mean(losses)), float(np.mean(held_out_losses))))
            self._save()
            yield number + 1

    def _batches(self, shards: list[Path], number: int, parts: int) -> list[Samples]:
        pieces = (read_part(path, number % parts, parts) for path in shards)
        return shuffled_batches(pieces, self.model.batch_size, seed=number)

    def _loss(self, samples: Samples) -> torch.Tensor:
        for_white = expected_results(samples, self.plan.result_share)
        targets = torch.from_numpy(np.where(samples["black_to_move"], 1 - for_white, for_white))
        predicted = torch.sigmoid(self.model(samples) / TEACHER_SCALE_CP)
        return 2 * huber_loss(predicted, targets.to(self.device), delta=OUTLIER_ERROR)

    def _step(self, samples: Samples, progress: float) -> float:
        self.model.zero_grad()
        loss = self._loss(samples)
        loss.backward()
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group.setdefault("peak_rate", group["lr"]) * share_of_peak_rate(
                    progress
                )
            optimiser.step()
        self.model.keep_quantisable()
        return loss.item()

    def _restore(self) -> None:
        saved = load_checkpoint(self.checkpoint)
        self.model.load_state_dict(saved["model"])
        for optimiser, state in zip(self.optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        self.losses = saved["losses"]

    def _save(self) -> None:
        optimisers = [each.state_dict() for each in self.optimisers]
        state = {"model": self.model.state_dict(), "optimisers": optimisers}
        save_checkpoint(self.checkpoint, state | {"losses": self.losses})
