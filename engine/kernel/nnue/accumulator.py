"""The network's arithmetic: plain loops over 16-bit numbers, which compilers vectorise.

No sum can overflow, because `engine.eval.network` refuses any file in which one could.
"""

from ..board.bitboards import QUEENSIDE
from ..board.position import Position, occupied_squares, pieces_of
from ..board.types import (
    BLACK,
    COLOURS,
    KINDS,
    KING,
    PAWN,
    WHITE,
    Bitboard,
    Colour,
    Piece,
    Square,
    colour_of,
    kind_of,
)
from ..dialect import I16, Array, Int, array, copy, inline, kernel, squares, struct, tail
from ..intrinsics import lowest_square
from .architecture import BLACK_VIEW, BLOCK, INPUTS, MAX_HIDDEN, MIRRORED_VIEW, OUTPUTS


@struct
class Sighting:
    """A position, and one side's sums for it."""

    pos = Position()
    sums = array(I16, MAX_HIDDEN)


@struct
class Network:
    """Points into the parameters, which lie in this order."""

    # 0 when there is no network.
    width: Int
    input_weights: Array[I16]
    hidden_biases: Array[I16]
    output_weights: Array[I16]
    output_biases: Array[I16]
    # By colour and by the wing of its king. A king that changes wing changes every input, and the
    # position when it last arrived there is a nearer start than an empty board.
    last_seen = array(Sighting, COLOURS, 2)


@inline
def whole_blocks(network: Network) -> Int:
    """The width. The mask changes nothing, but tells the compiler that loops have no remainder."""
    return network.width & -BLOCK


@inline
def copy_sums(network: Network, target: Array[I16], source: Array[I16]) -> None:
    for unit in range(whole_blocks(network)):
        target[unit] = source[unit]


@kernel
def attach_network(network: Network, parameters: Array[I16], width: Int) -> None:
    """Only once, while the positions last seen are still empty."""
    network.width = width
    network.input_weights = parameters
    network.hidden_biases = tail(parameters, INPUTS * width)
    network.output_weights = tail(network.hidden_biases, width)
    network.output_biases = tail(network.output_weights, OUTPUTS * 2 * width)
    for colour in range(COLOURS):
        for wing in range(2):
            copy_sums(network, network.last_seen[colour][wing].sums, network.hidden_biases)


@inline
def view_of(pos: Position, colour: Colour) -> Int:
    """What turns an input as White would number it into that side's own."""
    mirror = 0 if pieces_of(pos, colour, KING) & QUEENSIDE else MIRRORED_VIEW
    return mirror ^ (BLACK_VIEW if colour == BLACK else 0)


@inline
def row_of(network: Network, piece: Piece, square: Square, view: Int) -> Array[I16]:
    number = 128 * (kind_of(piece) - PAWN) + 64 * colour_of(piece) + square
    return tail(network.input_weights, (number ^ view) * network.width)


@inline
def first_row(network: Network, pos: Position, men: Bitboard, view: Int) -> Array[I16]:
    return row_of(network, pos.board[lowest_square(men)], lowest_square(men), view)


@inline
def changed_squares(pos: Position, old: Position) -> Bitboard:
    changed = pos.colours[WHITE] ^ old.colours[WHITE]
    for kind in range(PAWN, KINDS):
        changed |= pos.kinds[kind] ^ old.kinds[kind]
    return changed


@kernel
def follow_changes(
    network: Network, sums: Array[I16], pos: Position, old: Position, view: Int
) -> None:
    """Turn one side's sums for `old` into those for `pos`, however far apart the two are."""
    changed = changed_squares(pos, old)
    for square in squares(changed & occupied_squares(old)):
        row = row_of(network, old.board[square], square, view)
        for unit in range(whole_blocks(network)):
            sums[unit] -= row[unit]
    for square in squares(changed & occupied_squares(pos)):
        row = row_of(network, pos.board[square], square, view)
        for unit in range(whole_blocks(network)):
            sums[unit] += row[unit]


@kernel
def refresh_sums(network: Network, sums: Array[I16], pos: Position, colour: Colour) -> None:
    """One side's hidden layer before its activation, with no use of the last move."""
    view = view_of(pos, colour)
    seen = network.last_seen[colour][view & 1]
    follow_changes(network, seen.sums, pos, seen.pos, view)
    copy(seen.pos, pos)
    copy_sums(network, sums, seen.sums)


@inline
def update_sums(
    network: Network,
    sums: Array[I16],
    pos: Position,
    old_sums: Array[I16],
    old: Position,
    colour: Colour,
) -> None:
    """The same, from the position a move ago. The two usual kinds of move take a single pass."""
    view = view_of(pos, colour)
    left = old.colours[old.side] & ~pos.colours[old.side]
    reached = pos.colours[old.side] & ~old.colours[old.side]
    taken = old.colours[pos.side] ^ pos.colours[pos.side]
    if view != view_of(old, colour):
        refresh_sums(network, sums, pos, colour)
    elif not left or old.castling_rooks != pos.castling_rooks:
        # A pass, or what may be castling.
        copy_sums(network, sums, old_sums)
        follow_changes(network, sums, pos, old, view)
    else:
        before = first_row(network, old, left, view)
        after = first_row(network, pos, reached, view)
        if taken:
            victim = first_row(network, old, taken, view)
            for unit in range(whole_blocks(network)):
                sums[unit] = old_sums[unit] - before[unit] - victim[unit] + after[unit]
        else:
            for unit in range(whole_blocks(network)):
                sums[unit] = old_sums[unit] - before[unit] + after[unit]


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
