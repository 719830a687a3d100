"""The network's arithmetic: plain loops over 16-bit numbers, which compilers vectorise.

No sum can overflow, because `engine.network` refuses any file in which one could.
"""

from typing import Final

from .bitboards import QUEENSIDE
from .dialect import I16, Array, Int, array, cast, inline, kernel, squares, struct, tail
from .intrinsics import divide, popcount
from .network_shape import (
    BLACK_VIEW,
    BLOCK,
    CENTIPAWNS_PER_UNIT,
    HIDDEN_ONE,
    INPUTS,
    MIRRORED_VIEW,
    OUTPUT_ONE,
    OUTPUTS,
)
from .position import Position, occupied_squares, pieces_of
from .types import BLACK, KING, PAWN, WHITE, Bitboard, Colour, Score, colour_of, kind_of

MAX_MEN: Final[Int] = 32
MAX_NETWORK_SCORE: Final[Score] = 3000


@struct
class Network:
    """Points into the parameters, which lie in this order."""

    # 0 when there is no network.
    width: Int
    input_weights: Array[I16]
    hidden_biases: Array[I16]
    output_weights: Array[I16]
    output_biases: Array[I16]


@kernel
def attach_network(network: Network, parameters: Array[I16], width: Int) -> None:
    network.width = width
    network.input_weights = parameters
    network.hidden_biases = tail(parameters, INPUTS * width)
    network.output_weights = tail(network.hidden_biases, width)
    network.output_biases = tail(network.output_weights, OUTPUTS * 2 * width)


@inline
def view_of(pos: Position, colour: Colour) -> Int:
    """What turns an input as White would number it into that side's own."""
    mirror = 0 if pieces_of(pos, colour, KING) & QUEENSIDE else MIRRORED_VIEW
    return mirror ^ (BLACK_VIEW if colour == BLACK else 0)


@inline
def list_rows(network: Network, pos: Position, men: Bitboard, view: Int, rows: Array[Int]) -> Int:
    count = 0
    for square in squares(men):
        piece = pos.board[square]
        number = 128 * (kind_of(piece) - PAWN) + 64 * colour_of(piece) + square
        rows[count] = (number ^ view) * network.width
        count += 1
    return count


@inline
def change_rows(
    network: Network,
    target: Array[I16],
    source: Array[I16],
    removed: Array[Int],
    removals: Int,
    added: Array[Int],
    additions: Int,
) -> None:
    """Nothing can alias a local block, so the compiler keeps it in registers."""
    block = array(I16, BLOCK)
    for number in range(divide(network.width, BLOCK)):
        start = number * BLOCK
        row = tail(source, start)
        for lane in range(BLOCK):
            block[lane] = row[lane]
        for index in range(removals):
            row = tail(network.input_weights, removed[index] + start)
            for lane in range(BLOCK):
                block[lane] -= row[lane]
        for index in range(additions):
            row = tail(network.input_weights, added[index] + start)
            for lane in range(BLOCK):
                block[lane] += row[lane]
        row = tail(target, start)
        for lane in range(BLOCK):
            row[lane] = block[lane]


@kernel
def refresh_sums(network: Network, sums: Array[I16], pos: Position, colour: Colour) -> None:
    """One side's hidden layer before its activation, from nothing."""
    rows = array(Int, MAX_MEN)
    count = list_rows(network, pos, occupied_squares(pos), view_of(pos, colour), rows)
    change_rows(network, sums, network.hidden_biases, rows, 0, rows, count)


@inline
def update_sums(
    network: Network,
    sums: Array[I16],
    pos: Position,
    old_sums: Array[I16],
    old: Position,
    colour: Colour,
) -> None:
    """The same, from the position a move ago. Comparing the boards serves every kind of move."""
    removed = array(Int, 2)
    added = array(Int, 2)
    view = view_of(pos, colour)
    if view != view_of(old, colour):
        refresh_sums(network, sums, pos, colour)
        return
    changed = pos.colours[WHITE] ^ old.colours[WHITE] | pos.colours[BLACK] ^ old.colours[BLACK]
    # In Chess960, castling can swap a king with its rook.
    changed |= pos.kinds[KING] ^ old.kinds[KING]
    removals = list_rows(network, old, changed & occupied_squares(old), view, removed)
    additions = list_rows(network, pos, changed & occupied_squares(pos), view, added)
    # Constant counts unroll the two usual cases: a quiet move and a capture.
    if additions == 1 and removals == 1:
        change_rows(network, sums, old_sums, removed, 1, added, 1)
    elif additions == 1 and removals == 2:
        change_rows(network, sums, old_sums, removed, 2, added, 1)
    else:
        change_rows(network, sums, old_sums, removed, removals, added, additions)


@inline
def refresh_both_sums(network: Network, sums: Array[I16], pos: Position) -> None:
    """White's, then Black's."""
    refresh_sums(network, sums, pos, WHITE)
    refresh_sums(network, tail(sums, network.width), pos, BLACK)


@inline
def update_both_sums(
    network: Network, sums: Array[I16], pos: Position, old_sums: Array[I16], old: Position
) -> None:
    update_sums(network, sums, pos, old_sums, old, WHITE)
    update_sums(network, tail(sums, network.width), pos, tail(old_sums, network.width), old, BLACK)


@inline
def weigh_side(sums: Array[I16], weights: Array[I16], width: Int) -> Int:
    """Clip, square and weigh. Multiplying in this order keeps the first product to 16 bits."""
    total: Int = 0
    # The mask changes nothing, but tells the compiler that the loop has no remainder.
    for unit in range(width & -BLOCK):
        active: I16 = min(max(sums[unit], cast(I16, 0)), cast(I16, HIDDEN_ONE))
        total += cast(I16, active * weights[unit]) * active
    return divide(total, HIDDEN_ONE)


@inline
def network_output(network: Network, pos: Position, sums: Array[I16]) -> Score:
    """For the side to move."""
    width = network.width
    ours = tail(sums, pos.side * width)
    theirs = tail(sums, (pos.side ^ 1) * width)
    output = (popcount(occupied_squares(pos)) - 1) >> 2
    weights = tail(network.output_weights, output * 2 * width)
    total = weigh_side(ours, weights, width) + weigh_side(theirs, tail(weights, width), width)
    score = divide(divide(total, OUTPUT_ONE) * CENTIPAWNS_PER_UNIT, HIDDEN_ONE)
    return max(-MAX_NETWORK_SCORE, min(score + network.output_biases[output], MAX_NETWORK_SCORE))
