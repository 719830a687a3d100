"""The move predictor's forward pass, which `architecture` describes."""

from ..dialect import I16, I64, Array, Int, array, cast, inline, kernel, struct, tail
from .architecture import (
    ACTIVE_BOARD_FEATURES,
    ACTIVE_KEYS,
    ACTIVE_MOVE_FEATURES,
    BOARD_FEATURES,
    CONTEXT_WIDTH,
    HEAD_WIDTH,
    HIDDEN_WIDTH,
    KEY_WIDTH,
    KEYS,
    MAX_ACTIVATION,
    MOVE_FEATURES,
    MOVE_INPUTS,
    POSITION_INPUTS,
    UNIT,
    WEIGHT_SHIFT,
)


@struct
class HumanNetwork:
    """Pointers into the parameters, which are stored in this order, each with a row per input."""

    board_features: Array[I16]
    position_to_context: Array[I16]
    position_to_hidden: Array[I16]
    context_to_hidden: Array[I16]
    context_to_query: Array[I16]
    move_features: Array[I16]
    move_to_hidden: Array[I16]
    keys: Array[I16]
    hidden_to_head: Array[I16]
    head_biases: Array[I16]
    head_to_logit: Array[I16]

    # What the position contributes to each of its moves.
    hidden_sums = array(I64, HIDDEN_WIDTH)
    query = array(I64, KEY_WIDTH)


@kernel
def attach_human_network(network: HumanNetwork, parameters: Array[I16]) -> None:
    network.board_features = parameters
    network.position_to_context = tail(network.board_features, BOARD_FEATURES * CONTEXT_WIDTH)
    network.position_to_hidden = tail(network.position_to_context, POSITION_INPUTS * CONTEXT_WIDTH)
    network.context_to_hidden = tail(network.position_to_hidden, POSITION_INPUTS * HIDDEN_WIDTH)
    network.context_to_query = tail(network.context_to_hidden, CONTEXT_WIDTH * HIDDEN_WIDTH)
    network.move_features = tail(network.context_to_query, CONTEXT_WIDTH * KEY_WIDTH)
    network.move_to_hidden = tail(network.move_features, MOVE_FEATURES * HIDDEN_WIDTH)
    network.keys = tail(network.move_to_hidden, MOVE_INPUTS * HIDDEN_WIDTH)
    network.hidden_to_head = tail(network.keys, KEYS * KEY_WIDTH)
    network.head_biases = tail(network.hidden_to_head, HIDDEN_WIDTH * HEAD_WIDTH)
    network.head_to_logit = tail(network.head_biases, HEAD_WIDTH)


@inline
def zero_sums(sums: Array[I64], width: Int) -> None:
    for unit in range(width):
        sums[unit] = 0


@inline
def add_scaled_row(sums: Array[I64], width: Int, row: Array[I16], factor: Int) -> None:
    for unit in range(width):
        sums[unit] += row[unit] * factor


@inline
def add_features(
    sums: Array[I64], width: Int, table: Array[I16], features: Array[I16], count: Int
) -> None:
    for index in range(count):
        add_scaled_row(sums, width, tail(table, features[index] * width), UNIT)


@inline
def add_layer(
    sums: Array[I64], width: Int, weights: Array[I16], inputs: Array[I16], count: Int
) -> None:
    for index in range(count):
        if inputs[index]:
            add_scaled_row(sums, width, tail(weights, index * width), inputs[index])


@inline
def activate(activations: Array[I16], sums: Array[I64], width: Int) -> None:
    for unit in range(width):
        activations[unit] = cast(I16, max(0, min(sums[unit] >> WEIGHT_SHIFT, MAX_ACTIVATION)))


@kernel
def read_position_record(network: HumanNetwork, record: Array[I16]) -> None:
    sums = array(I64, CONTEXT_WIDTH)
    context = array(I16, CONTEXT_WIDTH)
    features = tail(record, POSITION_INPUTS)
    zero_sums(sums, CONTEXT_WIDTH)
    add_features(sums, CONTEXT_WIDTH, network.board_features, features, ACTIVE_BOARD_FEATURES)
    add_layer(sums, CONTEXT_WIDTH, network.position_to_context, record, POSITION_INPUTS)
    activate(context, sums, CONTEXT_WIDTH)

    hidden_sums = network.hidden_sums
    zero_sums(hidden_sums, HIDDEN_WIDTH)
    add_layer(hidden_sums, HIDDEN_WIDTH, network.position_to_hidden, record, POSITION_INPUTS)
    add_layer(hidden_sums, HIDDEN_WIDTH, network.context_to_hidden, context, CONTEXT_WIDTH)
    zero_sums(network.query, KEY_WIDTH)
    add_layer(network.query, KEY_WIDTH, network.context_to_query, context, CONTEXT_WIDTH)


@inline
def query_times_keys(network: HumanNetwork, keys: Array[I16]) -> I64:
    total: I64 = 0
    for index in range(ACTIVE_KEYS):
        key = tail(network.keys, keys[index] * KEY_WIDTH)
        for unit in range(KEY_WIDTH):
            total += (network.query[unit] >> WEIGHT_SHIFT) * key[unit]
    return total


@kernel
def move_logit(network: HumanNetwork, record: Array[I16]) -> I64:
    """Return the logit of a move of the position that `read_position_record` last read."""
    sums = array(I64, HIDDEN_WIDTH)
    hidden = array(I16, HIDDEN_WIDTH)
    head = array(I16, HEAD_WIDTH)
    features = tail(record, MOVE_INPUTS)
    for unit in range(HIDDEN_WIDTH):
        sums[unit] = network.hidden_sums[unit]
    add_features(sums, HIDDEN_WIDTH, network.move_features, features, ACTIVE_MOVE_FEATURES)
    add_layer(sums, HIDDEN_WIDTH, network.move_to_hidden, record, MOVE_INPUTS)
    activate(hidden, sums, HIDDEN_WIDTH)

    zero_sums(sums, HEAD_WIDTH)
    add_scaled_row(sums, HEAD_WIDTH, network.head_biases, UNIT)
    add_layer(sums, HEAD_WIDTH, network.hidden_to_head, hidden, HIDDEN_WIDTH)
    activate(head, sums, HEAD_WIDTH)

    sums[0] = query_times_keys(network, tail(features, ACTIVE_MOVE_FEATURES))
    add_layer(sums, 1, network.head_to_logit, head, HEAD_WIDTH)
    return sums[0] >> WEIGHT_SHIFT
