"""The accumulator: the NNUE's first layer before activation, updated move by move.

Each perspective has its own. The loops are over 16-bit numbers, and the compiler vectorises them.
They cannot overflow, because `engine.eval.network` refuses any file in which they could. The
argument `layered` is always a constant, so each architecture gets its own copy of the loops.
"""

from typing import Final

from ..board.bitboards import has_square
from ..board.position import Position, changed_squares, occupied_squares
from ..board.types import BLACK, COLOURS, WHITE, Bitboard, Colour
from ..board.variant import ATOMIC, HAS_COUNTERS, STANDARD, VARIANT
from ..dialect import I16, I64, Array, Int, array, copy, inline, kernel, squares, struct, tail
from ..intrinsics import lowest_square
from .architecture import FEATURES, MAX_KING_BUCKETS, MAX_WIDTH
from .features import counter_feature, king_bucket, orientation_of, piece_feature
from .parameters import Parameters, aligned_width

CACHED_BUCKETS: Final[Int] = MAX_KING_BUCKETS if VARIANT == STANDARD else 1


@struct
class RefreshEntry:
    """An entry of the refresh cache: a position, and one perspective's accumulator for it."""

    pos = Position()
    accumulator = array(I16, MAX_WIDTH)


@struct
class Network:
    is_attached: bool
    parameters: Parameters
    # The refresh cache ("Finny tables"), by perspective, king bucket and the king's wing. A king
    # that changes either changes every feature, and the last position with the king there is a
    # closer start than an empty board.
    refresh_cache = array(RefreshEntry, COLOURS, CACHED_BUCKETS, 2)


@struct
class Viewpoint:
    """How one perspective numbers the features of a position."""

    orientation: Int
    king_bucket: Int


@inline
def copy_accumulator(parameters: Parameters, target: Array[I16], source: Array[I16]) -> None:
    for unit in range(aligned_width(parameters)):
        target[unit] = source[unit]


@kernel
def attach_network(network: Network, parameters: Parameters) -> None:
    """Call this only once, while the refresh cache still holds empty boards."""
    network.is_attached = True
    network.parameters = parameters
    for perspective in range(COLOURS):
        for bucket in range(CACHED_BUCKETS if parameters.is_layered else 1):
            for wing in range(2):
                cached = network.refresh_cache[perspective][bucket][wing]
                copy_accumulator(parameters, cached.accumulator, parameters.input_biases)


@inline
def find_viewpoint(
    viewpoint: Viewpoint, parameters: Parameters, pos: Position, perspective: Colour, layered: bool
) -> None:
    viewpoint.orientation = orientation_of(pos, perspective)
    viewpoint.king_bucket = king_bucket(parameters.king_buckets, pos, perspective) if layered else 0


@inline
def input_weight(parameters: Parameters, index: I64, layered: bool) -> I16:
    return parameters.narrow_input_weights[index] if layered else parameters.input_weights[index]


@inline
def piece_row(parameters: Parameters, viewpoint: Viewpoint, pos: Position, pieces: Bitboard) -> I64:
    """Return where the input weights begin for the lowest of these pieces."""
    square = lowest_square(pieces)
    feature = piece_feature(pos.board[square], square, viewpoint.orientation)
    return (viewpoint.king_bucket * FEATURES + feature) * parameters.width


@inline
def add_row(
    parameters: Parameters, accumulator: Array[I16], row: I64, sign: I16, layered: bool
) -> None:
    for unit in range(aligned_width(parameters)):
        accumulator[unit] += sign * input_weight(parameters, row + unit, layered)


@inline
def replace_row(
    parameters: Parameters,
    target: Array[I16],
    source: Array[I16],
    removed: I64,
    added: I64,
    layered: bool,
) -> None:
    for unit in range(aligned_width(parameters)):
        change = input_weight(parameters, added + unit, layered)
        target[unit] = source[unit] + change - input_weight(parameters, removed + unit, layered)


@inline
def apply_counter_changes(
    parameters: Parameters, accumulator: Array[I16], pos: Position, old: Position, orientation: Int
) -> None:
    for index in squares(pos.counters ^ old.counters):
        row = counter_feature(index, orientation) * parameters.width
        add_row(parameters, accumulator, row, 1 if has_square(pos.counters, index) else -1, False)


@inline
def apply_feature_changes(
    parameters: Parameters,
    accumulator: Array[I16],
    pos: Position,
    old: Position,
    viewpoint: Viewpoint,
    layered: bool,
) -> None:
    """Turn an accumulator for `old` into one for `pos`, however much the two differ."""
    vacated = changed_squares(pos, old) & occupied_squares(old)
    reached = changed_squares(pos, old) & occupied_squares(pos)
    while vacated and reached:
        removed = piece_row(parameters, viewpoint, old, vacated)
        added = piece_row(parameters, viewpoint, pos, reached)
        replace_row(parameters, accumulator, accumulator, removed, added, layered)
        vacated &= vacated - 1
        reached &= reached - 1
    while vacated:
        add_row(
            parameters, accumulator, piece_row(parameters, viewpoint, old, vacated), -1, layered
        )
        vacated &= vacated - 1
    while reached:
        add_row(parameters, accumulator, piece_row(parameters, viewpoint, pos, reached), 1, layered)
        reached &= reached - 1
    if HAS_COUNTERS:
        apply_counter_changes(parameters, accumulator, pos, old, viewpoint.orientation)


@kernel
def refresh_accumulator(
    network: Network, accumulator: Array[I16], pos: Position, perspective: Colour
) -> None:
    """Compute one perspective's accumulator from the refresh cache."""
    viewpoint = Viewpoint()
    parameters = network.parameters
    layered = VARIANT == STANDARD and parameters.is_layered
    find_viewpoint(viewpoint, parameters, pos, perspective, layered)
    cached = network.refresh_cache[perspective][viewpoint.king_bucket][viewpoint.orientation & 1]
    if layered:
        apply_feature_changes(parameters, cached.accumulator, pos, cached.pos, viewpoint, True)
    else:
        apply_feature_changes(parameters, cached.accumulator, pos, cached.pos, viewpoint, False)
    copy(cached.pos, pos)
    copy_accumulator(parameters, accumulator, cached.accumulator)


@inline
def update_accumulator(
    network: Network,
    accumulator: Array[I16],
    pos: Position,
    old_accumulator: Array[I16],
    old: Position,
    perspective: Colour,
    layered: bool,
) -> None:
    """Compute one perspective's accumulator incrementally, from the parent's."""
    viewpoint = Viewpoint()
    earlier = Viewpoint()
    parameters = network.parameters
    find_viewpoint(viewpoint, parameters, pos, perspective, layered)
    find_viewpoint(earlier, parameters, old, perspective, layered)
    vacated = old.by_colour[old.side] & ~pos.by_colour[old.side]
    reached = pos.by_colour[old.side] & ~old.by_colour[old.side]
    captured = old.by_colour[pos.side] ^ pos.by_colour[pos.side]
    if viewpoint.orientation != earlier.orientation or viewpoint.king_bucket != earlier.king_bucket:
        refresh_accumulator(network, accumulator, pos, perspective)
    elif (
        not vacated or old.castling_rooks != pos.castling_rooks or (VARIANT == ATOMIC and captured)
    ):
        # A null move, a drop, a move that may be castling, or an explosion.
        copy_accumulator(parameters, accumulator, old_accumulator)
        apply_feature_changes(parameters, accumulator, pos, old, viewpoint, layered)
    else:
        removed = piece_row(parameters, viewpoint, old, vacated)
        added = piece_row(parameters, viewpoint, pos, reached)
        if captured:
            victim = piece_row(parameters, viewpoint, old, captured)
            for unit in range(aligned_width(parameters)):
                accumulator[unit] = (
                    old_accumulator[unit]
                    + input_weight(parameters, added + unit, layered)
                    - input_weight(parameters, removed + unit, layered)
                    - input_weight(parameters, victim + unit, layered)
                )
        else:
            replace_row(parameters, accumulator, old_accumulator, removed, added, layered)
        if HAS_COUNTERS:
            apply_counter_changes(parameters, accumulator, pos, old, viewpoint.orientation)


@inline
def refresh_accumulators(network: Network, accumulator: Array[I16], pos: Position) -> None:
    """Refresh both perspectives. White's accumulator is stored before Black's."""
    refresh_accumulator(network, accumulator, pos, WHITE)
    refresh_accumulator(network, tail(accumulator, network.parameters.width), pos, BLACK)


@kernel
def update_accumulators(
    network: Network,
    accumulator: Array[I16],
    pos: Position,
    old_accumulator: Array[I16],
    old: Position,
) -> None:
    for perspective in range(COLOURS):
        start = perspective * network.parameters.width
        target = tail(accumulator, start)
        source = tail(old_accumulator, start)
        if VARIANT == STANDARD and network.parameters.is_layered:
            update_accumulator(network, target, pos, source, old, perspective, True)
        else:
            update_accumulator(network, target, pos, source, old, perspective, False)
