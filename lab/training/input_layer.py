"""A layered network from its features to the sums of its first hidden layer, and back.

Nearly all of the training's time goes here. PyTorch would wait on memory, so the lab's kernel does
the work in 16 bits, for one block of units and one output bucket at a time.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from engine.kernel.board.types import COLOURS, KING, PAWN, SQUARES
from engine.kernel.nnue.architecture import (
    BLOCK,
    FEATURES,
    FIRST_UNITS,
    ONE,
    OUTPUT_BUCKETS,
)
from lab.native.loader import lab_kernel
from lab.training.features import Features

OWN_KING_FEATURES = slice(2 * SQUARES * (KING - PAWN), 2 * SQUARES * (KING - PAWN) + SQUARES)
# Gradients are scaled so that a product's has about this size, before they are rounded.
GRADIENT_SIZE = 128


def _memory(tensor: Tensor) -> memoryview:
    return tensor.detach().numpy().data


class InputLayer:
    """Holds the memory of a batch between its two passes.

    A batch must be sorted by output bucket. Each weight's first dimension is the block.
    """

    def __init__(self, blocks: int, king_buckets: int, product_penalty: float) -> None:
        self._blocks, self._king_buckets = blocks, king_buckets
        self._product_penalty = product_penalty
        # These are kept from one batch to the next. NumPy asks the system for huge pages.
        self._accumulators = torch.empty(0, 0)
        self._for_own = np.empty((blocks, king_buckets, FEATURES, BLOCK), np.float32)
        self._rounded = np.empty_like(self._for_own, np.int16)
        # The blocks are shared out among the threads, so no thread may start more of its own.
        self._pool = ThreadPoolExecutor(torch.get_num_threads(), "", torch.set_num_threads, (1,))

    def __call__(
        self, features: Features, own: Tensor, shared: Tensor, biases: Tensor, first: Tensor
    ) -> Tensor:
        """`biases` and `first` must be rounded already."""
        starts = np.searchsorted(features.buckets, range(OUTPUT_BUCKETS + 1)).tolist()
        self._groups = [
            (bucket, slice(start, end), features.active[COLOURS * start : COLOURS * end])
            for bucket, (start, end) in enumerate(pairwise(starts))
            if start < end
        ]
        shape = self._blocks, len(features.buckets), COLOURS * BLOCK
        if self._accumulators.shape != shape:
            self._accumulators = torch.from_numpy(np.empty(shape, np.int16))
        sums: Tensor = _Passes.apply(self, own, shared, biases, first)  # type: ignore[no-untyped-call]
        return sums

    def _for_each_block(self, work: Callable[[int], None]) -> None:
        list(self._pool.map(torch.no_grad()(work), range(self._blocks)))

    def _products(self, block: int, samples: slice) -> Tensor:
        """Return them in 128ths, the mover's first."""
        accumulators = self._accumulators[block, samples]
        products = torch.empty(len(accumulators), BLOCK)
        lab_kernel.multiply_block(_memory(products), _memory(accumulators), COLOURS * len(products))
        return products

    def forward(self, own: Tensor, shared: Tensor, biases: Tensor, first: Tensor) -> Tensor:
        sums = torch.empty(*self._accumulators.shape[:2], FIRST_UNITS)
        whole_biases = (ONE * biases).round().short()

        def run(block: int) -> None:
            rounded = self._rounded[block].data
            lab_kernel.round_block(
                rounded, _memory(own[block]), _memory(shared[block]), self._king_buckets
            )
            for bucket, samples, active in self._groups:
                accumulators = _memory(self._accumulators[block, samples])
                lab_kernel.accumulate_block(
                    accumulators,
                    _memory(whole_biases[block]),
                    rounded,
                    active.indices,
                    active.indptr,
                )
                products = self._products(block, samples)
                torch.mm(products, first[block, bucket].T, out=sums[block, samples])

        self._for_each_block(run)
        return sums.sum(0) / ONE

    def backward(self, given: Tensor, own: Tensor, first: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the gradients of the own, the shared and the first hidden layer's weights."""
        for_own, for_first = torch.from_numpy(self._for_own), torch.zeros_like(first)
        for_shared = torch.empty_like(own[:, 0])
        typical = (FIRST_UNITS * given.square().mean() * first.square().mean()).sqrt()
        unit = max(typical.item(), 1e-30) / GRADIENT_SIZE
        scaled = given / (unit * ONE)
        penalty = torch.full((BLOCK,), self._product_penalty / (len(given) * unit * ONE))
        by_feature = [active.tocsc() for _, _, active in self._groups]

        def run(block: int) -> None:
            totals = _memory(for_own[block].zero_())
            for (bucket, samples, _), active in zip(self._groups, by_feature, strict=True):
                products = self._products(block, samples)
                torch.mm(given[samples].T, products, out=for_first[block, bucket])
                torch.addmm(penalty, scaled[samples], first[block, bucket], out=products)
                rows = _memory(self._accumulators[block, samples])
                lab_kernel.differentiate_block(rows, _memory(products), COLOURS * len(products))
                lab_kernel.add_block_gradients(totals, rows, active.indices, active.indptr, unit)
            torch.sum(for_own[block], 0, out=for_shared[block])

        self._for_each_block(run)
        return for_own, for_shared, for_first / ONE


class _Passes(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, layer: InputLayer, *weights: Tensor) -> Tensor:  # noqa: ANN401
        ctx.layer = layer
        ctx.save_for_backward(*weights)
        return layer.forward(*weights)

    @staticmethod
    def backward(ctx: Any, *given: Tensor) -> tuple[Tensor | None, ...]:  # noqa: ANN401
        own, _, _, first = ctx.saved_tensors
        for_own, for_shared, for_first = ctx.layer.backward(given[0], own, first)
        # Every accumulator has one feature for its own king, so those add up to the biases'.
        for_biases = for_shared[:, OWN_KING_FEATURES].sum(1)
        return None, for_own, for_shared, for_biases, for_first
