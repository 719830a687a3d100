"""SOAP (Vyas and others, 2024): Adam in the eigenbasis of a matrix's gradients.

The features of chess positions are strongly correlated, which slows plain Adam. In the eigenbasis
they are not.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

FIRST_MOMENT_RATE = 0.1
SECOND_MOMENT_RATE = 0.01
COVARIANCE_RATE = 0.05
EPSILON = 1e-9
# The covariances and their eigenvectors are costly, and change slowly after the first steps.
STEPS_PER_COVARIANCE = 4
STEPS_PER_BASIS = 100


class Soap(torch.optim.Optimizer):
    """A parameter is a matrix, or a matrix that is stored as [block of columns][row][column]."""

    def __init__(self, matrices: Iterable[Tensor], **settings: float) -> None:
        """Each group needs `lr` and `weight_decay`, which mean the same as in AdamW."""
        super().__init__(matrices, settings)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                rows_first = weights.movedim(-2, 0)
                gradient = weights.grad.movedim(-2, 0).flatten(1)
                direction = _direction(self.state[weights], gradient).view(rows_first.shape)
                rows_first.mul_(1 - group["lr"] * group["weight_decay"])
                rows_first.sub_(direction, alpha=group["lr"])


def _direction(state: dict[str, Any], gradient: Tensor) -> Tensor:
    if not state:
        rows, columns = gradient.shape
        state.update(steps=0, first=torch.zeros(rows, columns), second=torch.zeros(rows, columns))
        state.update(left=torch.eye(rows), row_covariance=torch.zeros(rows, rows))
        state.update(right=torch.eye(columns), column_covariance=torch.zeros(columns, columns))
    steps = state["steps"] = state["steps"] + 1
    is_early = steps < STEPS_PER_BASIS
    if is_early or steps % STEPS_PER_COVARIANCE == 0:
        state["row_covariance"].lerp_(gradient @ gradient.T, COVARIANCE_RATE)
        state["column_covariance"].lerp_(gradient.T @ gradient, COVARIANCE_RATE)
    if steps.bit_count() == 1 if is_early else steps % STEPS_PER_BASIS == 0:
        _change_basis(state)

    rotated = state["left"].T @ gradient @ state["right"]
    first = state["first"].lerp_(rotated, FIRST_MOMENT_RATE)
    second = state["second"].lerp_(rotated.square(), SECOND_MOMENT_RATE)
    size = (second / (1 - (1 - SECOND_MOMENT_RATE) ** steps)).sqrt_().add_(EPSILON)
    step = first / (1 - (1 - FIRST_MOMENT_RATE) ** steps) / size
    direction: Tensor = state["left"] @ step @ state["right"].T
    return direction


def _change_basis(state: dict[str, Any]) -> None:
    """Find the new eigenvectors, and carry both moments over to them."""
    left, right = (_eigenvectors(state[f"{side}_covariance"]) for side in ("row", "column"))
    to_left, to_right = left.T @ state["left"], state["right"].T @ right
    state["first"] = to_left @ state["first"] @ to_right
    state["second"] = to_left.square() @ state["second"] @ to_right.square()
    state["left"], state["right"] = left, right


def _eigenvectors(covariance: Tensor) -> Tensor:
    # In single precision, the solver can fail when many features have not occurred yet.
    vectors: Tensor = torch.linalg.eigh(covariance.double()).eigenvectors.float()
    return vectors
