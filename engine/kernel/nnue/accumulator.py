"""The accumulator: the NNUE's hidden layer before activation, updated move by move.

Each perspective has its own. The loops are over 16-bit numbers, and the compiler vectorises them.
They cannot overflow, because `engine.eval.network` refuses any file in which they could.
"""

from ..board.bitboards import has_square
from ..board.position import Position, occupied_squares
from ..board.types import (
    BLACK,
    COLOURS,
    PAWN,
    PIECE_TYPES,
    WHITE,
    Bitboard,
    Colour,
    Piece,
    Square,
)
from ..board.variant import ATOMIC, HAS_COUNTERS, VARIANT
from ..dialect import I16, Array, Int, array, copy, inline, kernel, squares, struct, tail
from ..intrinsics import lowest_square
from .architecture import (
    BLOCK,
    MAX_HIDDEN,
    OUTPUT_BUCKETS,
)
from .features import INPUTS, counter_feature, orientation_of, piece_feature


@struct
class RefreshEntry:
    """An entry of the refresh cache: a position, and one perspective's accumulator for it."""

    pos = Position()
    accumulator = array(I16, MAX_HIDDEN)


@struct
class Network:
    """Pointers into the network's parameters, which are stored in this order."""

    # 0 when there is no network.
    width: Int
    input_weights: Array[I16]
    hidden_biases: Array[I16]
    output_weights: Array[I16]
    output_biases: Array[I16]
    # The refresh cache ("Finny tables"), by perspective and by the wing of its king. A king that
    # changes wing changes every feature, and its last refresh on that wing is a closer start than
    # an empty board.
    refresh_cache = array(RefreshEntry, COLOURS, 2)


@inline
def aligned_width(network: Network) -> Int:
    """Return the width, masked to tell the compiler that loops have no remainder."""
    return network.width & -BLOCK


@inline
def copy_accumulator(network: Network, target: Array[I16], source: Array[I16]) -> None:
    for unit in range(aligned_width(network)):
        target[unit] = source[unit]


@kernel
def attach_network(network: Network, parameters: Array[I16], width: Int) -> None:
    """Call this only once, while the refresh cache still holds empty boards."""
    network.width = width
    network.input_weights = parameters
    network.hidden_biases = tail(parameters, INPUTS * width)
    network.output_weights = tail(network.hidden_biases, width)
    network.output_biases = tail(network.output_weights, OUTPUT_BUCKETS * 2 * width)
    for perspective in range(COLOURS):
        for wing in range(2):
            cached = network.refresh_cache[perspective][wing]
            copy_accumulator(network, cached.accumulator, network.hidden_biases)


@inline
def feature_row(network: Network, piece: Piece, square: Square, orientation: Int) -> Array[I16]:
    return tail(network.input_weights, piece_feature(piece, square, orientation) * network.width)


@inline
def first_feature_row(
    network: Network, pos: Position, pieces: Bitboard, orientation: Int
) -> Array[I16]:
    square = lowest_square(pieces)
    return feature_row(network, pos.board[square], square, orientation)


@inline
def changed_squares(pos: Position, old: Position) -> Bitboard:
    changed = pos.by_colour[WHITE] ^ old.by_colour[WHITE]
    for piece_type in range(PAWN, PIECE_TYPES):
        changed |= pos.by_type[piece_type] ^ old.by_type[piece_type]
    return changed


@inline
def apply_counter_changes(
    network: Network, accumulator: Array[I16], pos: Position, old: Position, orientation: Int
) -> None:
    for index in squares(pos.counters ^ old.counters):
        row = tail(network.input_weights, counter_feature(index, orientation) * network.width)
        sign: I16 = 1 if has_square(pos.counters, index) else -1
        for unit in range(aligned_width(network)):
            accumulator[unit] += sign * row[unit]


@kernel
def apply_feature_changes(
    network: Network, accumulator: Array[I16], pos: Position, old: Position, orientation: Int
) -> None:
    """Turn an accumulator for `old` into one for `pos`, however much the two differ."""
    changed = changed_squares(pos, old)
    for square in squares(changed & occupied_squares(old)):
        row = feature_row(network, old.board[square], square, orientation)
        for unit in range(aligned_width(network)):
            accumulator[unit] -= row[unit]
    for square in squares(changed & occupied_squares(pos)):
        row = feature_row(network, pos.board[square], square, orientation)
        for unit in range(aligned_width(network)):
            accumulator[unit] += row[unit]
    if HAS_COUNTERS:
        apply_counter_changes(network, accumulator, pos, old, orientation)


@kernel
def refresh_accumulator(
    network: Network, accumulator: Array[I16], pos: Position, perspective: Colour
) -> None:
    """Compute one perspective's accumulator from the refresh cache."""
    orientation = orientation_of(pos, perspective)
    cached = network.refresh_cache[perspective][orientation & 1]
    apply_feature_changes(network, cached.accumulator, pos, cached.pos, orientation)
    copy(cached.pos, pos)
    copy_accumulator(network, accumulator, cached.accumulator)


@inline
def update_accumulator(
    network: Network,
    accumulator: Array[I16],
    pos: Position,
    old_accumulator: Array[I16],
    old: Position,
    perspective: Colour,
) -> None:
    """Compute one perspective's accumulator incrementally, from the parent's."""
    orientation = orientation_of(pos, perspective)
    vacated = old.by_colour[old.side] & ~pos.by_colour[old.side]
    reached = pos.by_colour[old.side] & ~old.by_colour[old.side]
    captured = old.by_colour[pos.side] ^ pos.by_colour[pos.side]
    if orientation != orientation_of(old, perspective):
        refresh_accumulator(network, accumulator, pos, perspective)
    elif (
        not vacated or old.castling_rooks != pos.castling_rooks or (VARIANT == ATOMIC and captured)
    ):
        # A null move, a drop, a move that may be castling, or an explosion.
        copy_accumulator(network, accumulator, old_accumulator)
        apply_feature_changes(network, accumulator, pos, old, orientation)
    else:
        before = first_feature_row(network, old, vacated, orientation)
        after = first_feature_row(network, pos, reached, orientation)
        if captured:
            victim = first_feature_row(network, old, captured, orientation)
            for unit in range(aligned_width(network)):
                accumulator[unit] = (
                    old_accumulator[unit] - before[unit] - victim[unit] + after[unit]
                )
        else:
            for unit in range(aligned_width(network)):
                accumulator[unit] = old_accumulator[unit] - before[unit] + after[unit]
        if HAS_COUNTERS:
            apply_counter_changes(network, accumulator, pos, old, orientation)


@inline
def refresh_accumulators(network: Network, accumulator: Array[I16], pos: Position) -> None:
    """Refresh both perspectives. White's accumulator is stored before Black's."""
    refresh_accumulator(network, accumulator, pos, WHITE)
    refresh_accumulator(network, tail(accumulator, network.width), pos, BLACK)


@inline
def update_accumulators(
    network: Network,
    accumulator: Array[I16],
    pos: Position,
    old_accumulator: Array[I16],
    old: Position,
) -> None:
    update_accumulator(network, accumulator, pos, old_accumulator, old, WHITE)
    black = tail(accumulator, network.width)
    update_accumulator(network, black, pos, tail(old_accumulator, network.width), old, BLACK)
