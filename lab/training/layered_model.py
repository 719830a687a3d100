"""The layered network, as the trainer sees it.

It computes with the rounded weights that the file will hold, so the engine's scores are the ones
that were trained. Gradients pass through each rounding as if it were not there.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from engine.eval.network_format import (
    MAX_FINAL_WEIGHT,
    MAX_HIDDEN_BIAS,
    MAX_INPUT_BIAS,
    layered_sections,
    network_file,
)
from engine.kernel.nnue.architecture import (
    ACTIVATION_BITS,
    BLOCK,
    CENTIPAWNS_PER_UNIT,
    FEATURES,
    FINAL_WEIGHT_BITS,
    FIRST_UNITS,
    FULL_ACTIVATION,
    GROUP,
    MAX_NARROW_WEIGHT,
    OUTPUT_BUCKETS,
    SECOND_UNITS,
    SUM_BITS,
    WEIGHT_BITS,
)
from lab.samples.shards import Samples
from lab.training.features import features_of
from lab.training.input_layer import InputLayer
from lab.training.soap import Soap

# From the king's own back rank up, and on each rank from the edge to the centre.
KING_BUCKETS = (0, 1, 2, 3, 4, 4, 5, 5, 6, 6, 7, 7, *[8] * 4, *[9] * 16)
# The sum of the products adds to the loss, so that most are 0 and the engine can skip them.
PRODUCT_PENALTY = 1.5e-5


class Weights(nn.Module):
    """A bucket learns only its difference from shared weights, so rare ones share the data."""

    def __init__(self, start: Tensor, bits: int, limit: int, buckets: int = OUTPUT_BUCKETS) -> None:
        super().__init__()
        self.one, self.limit = 1 << bits, limit
        self.shared = nn.Parameter(start)
        self.own = nn.Parameter(torch.zeros(buckets, *start.shape))

    def whole_numbers(self) -> Tensor:
        return ((self.own + self.shared).detach() * self.one).round().clamp(-self.limit, self.limit)

    def forward(self) -> Tensor:
        exact = self.own + self.shared
        return self.whole_numbers() / self.one + (exact - exact.detach())

    @torch.no_grad()
    def keep_quantisable(self) -> None:
        most = self.limit / self.one
        self.shared.clamp_(-most, most)
        self.own.clamp_(-most - self.shared, most - self.shared)


class LayeredModel(nn.Module):
    batch_size = 32_768
    can_use_gpu = False

    def __init__(self, width: int, king_buckets: Sequence[int] = KING_BUCKETS) -> None:
        super().__init__()
        self.width, self.king_buckets = width, king_buckets
        blocks, count = width // BLOCK, max(king_buckets) + 1
        self._input_layer = InputLayer(blocks, count, PRODUCT_PENALTY)
        self.own_inputs = nn.Parameter(torch.zeros(blocks, count, FEATURES, BLOCK))
        self.shared_inputs = nn.Parameter(0.04 * torch.randn(blocks, FEATURES, BLOCK))
        self.input_biases = Weights(
            torch.full((blocks, BLOCK), 0.1), ACTIVATION_BITS, MAX_INPUT_BIAS, buckets=1
        )
        first = 2 * torch.randn(blocks, FIRST_UNITS, BLOCK) / width**0.5
        self.first_weights = Weights(first, WEIGHT_BITS, MAX_NARROW_WEIGHT)
        self.first_biases = Weights(torch.full((FIRST_UNITS,), 0.2), SUM_BITS, MAX_HIDDEN_BIAS)
        second = 0.25 * torch.randn(SECOND_UNITS, 2 * FIRST_UNITS)
        self.second_weights = Weights(second, WEIGHT_BITS, MAX_NARROW_WEIGHT)
        self.second_biases = Weights(torch.full((SECOND_UNITS,), 0.3), SUM_BITS, MAX_HIDDEN_BIAS)
        final = 0.2 * torch.randn(SECOND_UNITS)
        self.final_weights = Weights(final, FINAL_WEIGHT_BITS, MAX_FINAL_WEIGHT)
        self.final_biases = Weights(torch.zeros(()), SUM_BITS, MAX_HIDDEN_BIAS)

    def forward(self, samples: Samples) -> Tensor:
        """Centipawns for the side to move."""
        # The output bucket grows with the number of pieces.
        order = np.argsort(np.bitwise_count(samples["occupied"]), kind="stable")
        features = features_of(samples[order], self.king_buckets)
        sums = self._input_layer(
            features,
            self.own_inputs,
            self.shared_inputs,
            self.input_biases()[0],
            self.first_weights().transpose(0, 1),
        )
        by_bucket = zip(
            sums.split(np.bincount(features.buckets, minlength=OUTPUT_BUCKETS).tolist()),
            self.first_biases(),
            self.second_weights(),
            self.second_biases(),
            self.final_weights(),
            self.final_biases(),
            strict=True,
        )
        outputs = torch.cat([_hidden_layers(*each) for each in by_bucket])
        return CENTIPAWNS_PER_UNIT * outputs[torch.from_numpy(np.argsort(order))]

    def optimisers(self) -> list[torch.optim.Optimizer]:
        """A bucket's own weights see less data than the shared ones, so they learn more slowly."""
        matrices = [self.shared_inputs, self.first_weights.shared, self.second_weights.shared]
        own = [weights for name, weights in self.named_parameters() if "own" in name]
        others = [weights for weights in self.parameters() if weights not in {*matrices, *own}]
        groups: list[dict[str, Any]] = [
            {"params": own, "lr": 1.5e-3, "weight_decay": 0.1},
            {"params": others},
        ]
        return [
            Soap(matrices, lr=9e-3, weight_decay=0.03),
            torch.optim.AdamW(groups, lr=4e-3, weight_decay=0.03, fused=True),
        ]

    def keep_quantisable(self) -> None:
        for weights in self.children():
            assert isinstance(weights, Weights)
            weights.keep_quantisable()

    @torch.no_grad()
    def quantised(self) -> bytes:
        """The file that the engine loads."""
        inputs = (self.own_inputs + self.shared_inputs[:, None]) * (1 << ACTIVATION_BITS)
        inputs = (inputs + 0.5).floor().clamp(-MAX_NARROW_WEIGHT, MAX_NARROW_WEIGHT)
        # A block has both halves of its pairs, and then both perspectives of its products. In the
        # file, each half and each perspective is in one piece.
        first = _halves_apart(self.first_weights.whole_numbers().transpose(1, 2))
        arrays = {
            "king_buckets": torch.tensor(self.king_buckets),
            "input_weights": _halves_apart(inputs.movedim(0, -2)),
            "input_biases": _halves_apart(self.input_biases.whole_numbers()),
            "first_weights": _in_groups(first),
            "first_biases": self.first_biases.whole_numbers(),
            "second_weights": _in_groups(self.second_weights.whole_numbers()),
            "second_biases": self.second_biases.whole_numbers(),
            "final_weights": self.final_weights.whole_numbers(),
            "final_biases": self.final_biases.whole_numbers(),
            "centipawns_per_unit": torch.tensor(CENTIPAWNS_PER_UNIT),
        }
        sections = layered_sections(self.width, max(self.king_buckets) + 1)
        numbers = {
            n: arrays[n].numpy().astype(s.number_type).tobytes() for n, s in sections.items()
        }
        return network_file(self.width, numbers)


def _hidden_layers(
    sums: Tensor,
    first_biases: Tensor,
    second_weights: Tensor,
    second_biases: Tensor,
    final_weights: Tensor,
    final_bias: Tensor,
) -> Tensor:
    one = 1 << ACTIVATION_BITS
    first = sums + first_biases
    exact = nn.functional.hardtanh(torch.cat([first.square(), first], 1), 0, 1)
    rounded = (exact.detach() * one).floor_().clamp_(max=FULL_ACTIVATION) / one
    activations = exact + (rounded - exact.detach())
    second = nn.functional.hardtanh(torch.addmm(second_biases, activations, second_weights.T), 0, 1)
    return second @ final_weights + first[:, -1] + final_bias


def _halves_apart(numbers: Tensor) -> Tensor:
    """Turn the last two dimensions, [block][half and unit], into one: [half][block][unit]."""
    return torch.unflatten(numbers, -1, (2, -1)).transpose(-2, -3).flatten(-3)


def _in_groups(weights: Tensor) -> Tensor:
    """Turn [bucket][unit][input] into the file's [bucket][group][unit][input of the group]."""
    return torch.unflatten(weights, -1, (-1, GROUP)).transpose(1, 2)
