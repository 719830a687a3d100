"""The network in floating point."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, hardtanh

from engine.eval.network import MAX_INPUT_WEIGHT, MAX_OUTPUT_WEIGHT_SUM, network_file
from engine.kernel.nnue.architecture import (
    CENTIPAWNS_PER_UNIT,
    FEATURES,
    MAX_OUTPUT_WEIGHT,
    OUTPUT_BUCKETS,
    QA,
    QB,
)
from lab.training.features import Features

OWN_KING = 5 * 128


def _sum_rows(matrix: Any, rows: Tensor) -> Tensor:  # noqa: ANN401
    """Multiply a compressed sparse matrix of ones by `rows`."""
    indices, starts = (torch.from_numpy(a).to(rows.device) for a in (matrix.indices, matrix.indptr))
    return embedding_bag(indices, rows, starts, mode="sum", include_last_offset=True).float()


class SparseLayer(torch.autograd.Function):
    """Sums weight rows. Its gradient is the same sum with the matrix transposed.

    On a CPU, that is many times faster than the gradient that PyTorch has for `embedding_bag`.
    Both sums wait on memory, so their rows have 16 bits: precise for weights, wide for gradients.
    """

    @staticmethod
    def forward(ctx: Any, weights: Tensor, active: csr_array) -> Tensor:  # noqa: ANN401
        ctx.active = active
        return _sum_rows(active, weights.detach().half())

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:  # noqa: ANN401
        return _sum_rows(ctx.active.tocsc(), gradients[0].bfloat16().contiguous()), None


def output_layer(accumulators: Tensor, weights: Tensor, buckets: Tensor) -> Tensor:
    return (hardtanh(accumulators, 0, 1).square() * weights[:, buckets]).sum((0, 2))


class Model(nn.Module):
    def __init__(self, width: int, compiled: bool = False) -> None:
        super().__init__()
        # Compiling fuses this into one pass over memory, which more than halves a step's time.
        self._output_layer = torch.compile(output_layer) if compiled else output_layer
        self.width = width
        self.input_weights = nn.Parameter(0.04 * torch.randn(FEATURES, width))
        self.hidden_biases = nn.Parameter(torch.full((width,), 0.1))
        # Each bucket learns only its difference from shared weights, so rare buckets share the
        # data.
        self.shared_weights = nn.Parameter(torch.randn(2, 1, width) / width**0.5)
        self.own_weights = nn.Parameter(torch.zeros(2, OUTPUT_BUCKETS, width))
        self.output_biases = nn.Parameter(torch.zeros(OUTPUT_BUCKETS))

    def forward(self, features: Features) -> Tensor:
        """Centipawns for the side to move."""
        # Each perspective has exactly one king of its own, so that feature can carry the bias.
        weights = torch.cat(
            [
                self.input_weights[:OWN_KING],
                self.input_weights[OWN_KING : OWN_KING + 64] + self.hidden_biases,
                self.input_weights[OWN_KING + 64 :],
            ]
        )
        accumulators: Tensor = SparseLayer.apply(weights, features.active)  # type: ignore[no-untyped-call]
        buckets = torch.from_numpy(features.buckets).to(accumulators.device)
        weights = self.shared_weights + self.own_weights
        output = self._output_layer(accumulators.view(2, -1, self.width), weights, buckets)
        return CENTIPAWNS_PER_UNIT * (output + self.output_biases[buckets])

    @torch.no_grad()
    def keep_quantisable(self) -> None:
        most_input, most_output = MAX_INPUT_WEIGHT / QA, MAX_OUTPUT_WEIGHT / QB
        self.input_weights.clamp_(-most_input, most_input)
        self.hidden_biases.clamp_(-most_input, most_input)
        self.shared_weights.clamp_(-most_output, most_output)
        self.own_weights.clamp_(
            -most_output - self.shared_weights, most_output - self.shared_weights
        )
        # Rounding may add a half to each weight.
        most_sum = (MAX_OUTPUT_WEIGHT_SUM - self.width / 2) / QB
        weights = self.shared_weights + self.own_weights
        shrinking = (most_sum / weights.abs().sum(2, keepdim=True)).clamp(max=1)
        self.own_weights.add_((shrinking - 1) * weights)

    @torch.no_grad()
    def quantised(self) -> bytes:
        """The file that the engine loads."""
        parts = (
            QA * self.input_weights,
            QA * self.hidden_biases,
            QB * (self.shared_weights + self.own_weights).transpose(0, 1),
            CENTIPAWNS_PER_UNIT * self.output_biases,
        )
        numbers = torch.cat([part.flatten() for part in parts]).round().cpu().numpy()
        return network_file(self.width, numbers.astype(np.dtype("<i2")).tobytes())
