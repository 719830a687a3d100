"""The move predictor in PyTorch. `engine.kernel.human.architecture` describes it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag, relu

from engine.kernel.human.architecture import (
    ACTIVE_MOVE_FEATURES,
    BOARD_FEATURES,
    CONTEXT_WIDTH,
    HEAD_WIDTH,
    HIDDEN_WIDTH,
    KEY_WIDTH,
    KEYS,
    MOVE_FEATURES,
    MOVE_INPUTS,
    POSITION_INPUTS,
    UNIT,
    WEIGHT_UNIT,
)
from lab.human.batches import Batch

TABLE_DEVIATION = 0.03


def _table(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(rows, width) * TABLE_DEVIATION)


def _layer(inputs: int, width: int) -> nn.Parameter:
    return nn.Parameter(torch.randn(inputs, width) * (0.5 / inputs) ** 0.5)


def _sum_of_rows(table: Tensor, rows: Tensor) -> Tensor:
    return embedding_bag(rows.int(), table, mode="sum")


class HumanModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # The file stores the parameters in this order.
        self.board_features = _table(BOARD_FEATURES, CONTEXT_WIDTH)
        self.position_to_context = _layer(POSITION_INPUTS, CONTEXT_WIDTH)
        self.position_to_hidden = _layer(POSITION_INPUTS, HIDDEN_WIDTH)
        self.context_to_hidden = _layer(CONTEXT_WIDTH, HIDDEN_WIDTH)
        self.context_to_query = _layer(CONTEXT_WIDTH, KEY_WIDTH)
        self.move_features = _table(MOVE_FEATURES, HIDDEN_WIDTH)
        self.move_to_hidden = _layer(MOVE_INPUTS, HIDDEN_WIDTH)
        self.keys = _table(KEYS, KEY_WIDTH)
        self.hidden_to_head = _layer(HIDDEN_WIDTH, HEAD_WIDTH)
        self.head_biases = nn.Parameter(torch.zeros(HEAD_WIDTH))
        self.head_to_logit = _layer(HEAD_WIDTH, 1)

    def split_parameters(self) -> tuple[list[nn.Parameter], list[nn.Parameter]]:
        """Return the matrices between two layers, and then all other parameters."""
        others = [self.board_features, self.move_features, self.keys]
        others += [self.head_biases, self.head_to_logit]
        return [each for each in self.parameters() if all(each is not x for x in others)], others

    def forward(self, batch: Batch) -> Tensor:
        """Return a row of logits for each position, padded with minus infinity."""
        positions, moves, counts, _ = map(torch.from_numpy, batch)
        position_inputs, board_features = positions.tensor_split([POSITION_INPUTS], dim=1)
        position_inputs = position_inputs / UNIT
        context = _sum_of_rows(self.board_features, board_features)
        context = relu(context + position_inputs @ self.position_to_context)
        shared = position_inputs @ self.position_to_hidden + context @ self.context_to_hidden

        position_of = torch.repeat_interleave(counts)
        ends = [MOVE_INPUTS, MOVE_INPUTS + ACTIVE_MOVE_FEATURES]
        move_inputs, move_features, keys = moves.tensor_split(ends, dim=1)
        hidden = _sum_of_rows(self.move_features, move_features)
        hidden = hidden + shared.index_select(0, position_of)
        hidden = relu(torch.addmm(hidden, move_inputs.float(), self.move_to_hidden / UNIT))
        head = relu(torch.addmm(self.head_biases, hidden, self.hidden_to_head))

        by_key = (context @ self.context_to_query @ self.keys.T).flatten()
        keyed = by_key.index_select(0, (position_of[:, None] * KEYS + keys).flatten())
        logits = (head @ self.head_to_logit)[:, 0] + keyed.view_as(keys).sum(1)
        is_move = torch.arange(int(counts.max())) < counts[:, None]
        return torch.full(is_move.shape, -torch.inf).masked_scatter(is_move, logits)

    def quantised(self) -> bytes:
        numbers = torch.cat([each.detach().flatten() for each in self.parameters()])
        return (numbers * WEIGHT_UNIT).round().clamp(-(2**15), 2**15 - 1).short().numpy().tobytes()
