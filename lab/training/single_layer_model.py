"""The single-layer network in floating point."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, hardtanh

from engine import Network
from engine.eval.network_format import (
    MAX_OUTPUT_WEIGHT_SUM,
    input_count,
    max_input_weight,
    network_file,
)
from engine.kernel.nnue.architecture import (
    CENTIPAWNS_PER_UNIT,
    FEATURES,
    MAX_OUTPUT_WEIGHT,
    OUTPUT_BUCKETS,
    QA,
    QB,
)
from engine.variants import STANDARD, Variant
from lab.samples.shards import Samples
from lab.training.features import features_of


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


def output_layer(sums: Tensor, biases: Tensor, weights: Tensor, buckets: Tensor) -> Tensor:
    return (hardtanh(sums + biases, 0, 1).square() * weights[buckets]).sum((1, 2))


class SingleLayerModel(nn.Module):
    batch_size = 4096
    can_use_gpu = True

    def __init__(
        self,
        width: int,
        compiled: bool = False,
        variant: Variant = STANDARD,
        peak_rate: float = 2e-3,
    ) -> None:
        super().__init__()
        # Compiling fuses this into one pass over memory, which more than halves a step's time.
        self._output_layer = torch.compile(output_layer) if compiled else output_layer
        self.width = width
        self.variant = variant
        self._peak_rate = peak_rate
        self.input_weights = nn.Parameter(0.04 * torch.randn(input_count(variant), width))
        self.hidden_biases = nn.Parameter(torch.full((width,), 0.1))
        # Each bucket learns only its difference from shared weights, so rare buckets share the
        # data.
        self.shared_weights = nn.Parameter(torch.randn(2, width) / width**0.5)
        self.own_weights = nn.Parameter(torch.zeros(OUTPUT_BUCKETS, 2, width))
        self.output_biases = nn.Parameter(torch.zeros(OUTPUT_BUCKETS))

    def forward(self, samples: Samples) -> Tensor:
        """Centipawns for the side to move."""
        features = features_of(samples)
        sums: Tensor = SparseLayer.apply(self.input_weights, features.active)  # type: ignore[no-untyped-call]
        buckets = torch.from_numpy(features.buckets).to(sums.device)
        weights = self.shared_weights + self.own_weights
        output = self._output_layer(
            sums.view(-1, 2, self.width), self.hidden_biases, weights, buckets
        )
        return CENTIPAWNS_PER_UNIT * (output + self.output_biases[buckets])

    def optimisers(self) -> list[torch.optim.Optimizer]:
        return [
            torch.optim.AdamW(self.parameters(), self._peak_rate, weight_decay=0.02, fused=True)
        ]

    @torch.no_grad()
    def start_from(self, network: Network) -> None:
        """Take the weights of a single-layer network of the same width, for any variant."""
        arrays = {
            name: torch.tensor(np.asarray(network.arrays[name])).view(section.shape)
            for name, section in network.sections.items()
        }
        rows = None if network.variant == self.variant.name else FEATURES
        self.input_weights[:rows] = arrays["input_weights"][:rows] / QA
        self.hidden_biases.copy_(arrays["input_biases"] / QA)
        outputs = arrays["output_weights"] / QB
        self.shared_weights.copy_(outputs.mean(0))
        self.own_weights.copy_(outputs - self.shared_weights)
        self.output_biases.copy_(arrays["output_biases"] / CENTIPAWNS_PER_UNIT)
        self.keep_quantisable()

    @torch.no_grad()
    def keep_quantisable(self) -> None:
        most_input, most_output = max_input_weight(self.variant) / QA, MAX_OUTPUT_WEIGHT / QB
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
        arrays = {
            "input_weights": QA * self.input_weights,
            "input_biases": QA * self.hidden_biases,
            "output_weights": QB * (self.shared_weights + self.own_weights),
            "output_biases": CENTIPAWNS_PER_UNIT * self.output_biases,
        }
        numbers = {n: each.round().short().cpu().numpy().tobytes() for n, each in arrays.items()}
        return network_file(self.width, numbers, self.variant)
