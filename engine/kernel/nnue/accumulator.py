"""The accumulator: the NNUE's first layer before activation, updated move by move.

Each perspective has its own.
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
from .parameters import Parameters, aligned_width, is_layered
from .weight_rows import add_row, replace_row, replace_two_rows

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
        for bucket in range(CACHED_BUCKETS if is_layered(parameters) else 1):
            for wing in range(2):
                cached = network.refresh_cache[perspective][bucket][wing]
                copy_accumulator(parameters, cached.accumulator, parameters.input_biases)


@inline
def find_viewpoint(
    viewpoint: Viewpoint, parameters: Parameters, pos: Position, perspective: Colour
) -> None:
    viewpoint.orientation = orientation_of(pos, perspective)
    viewpoint.king_bucket = 0
    if is_layered(parameters):
        viewpoint.king_bucket = king_bucket(parameters.king_buckets, pos, perspective)


@inline
def piece_row(parameters: Parameters, viewpoint: Viewpoint, pos: Position, pieces: Bitboard) -> I64:
    """Return where the input weights begin for the lowest of these pieces."""
    square = lowest_square(pieces)
    feature = piece_feature(pos.board[square], square, viewpoint.orientation)
    return (viewpoint.king_bucket * FEATURES + feature) * parameters.width


@inline
def apply_counter_changes(
    parameters: Parameters, accumulator: Array[I16], pos: Position, old: Position, orientation: Int
) -> None:
    for index in squares(pos.counters ^ old.counters):
        row = counter_feature(index, orientation) * parameters.width
        add_row(parameters, accumulator, row, 1 if has_square(pos.counters, index) else -1)


@inline
def apply_feature_changes(
    parameters: Parameters,
    accumulator: Array[I16],
    pos: Position,
    old: Position,
    viewpoint: Viewpoint,
) -> None:
    """Turn an accumulator for `old` into one for `pos`, however much the two differ."""
    vacated = changed_squares(pos, old) & occupied_squares(old)
    reached = changed_squares(pos, old) & occupied_squares(pos)
    while vacated and reached:
        removed = piece_row(parameters, viewpoint, old, vacated)
        added = piece_row(parameters, viewpoint, pos, reached)
        replace_row(parameters, accumulator, accumulator, added, removed)
        vacated &= vacated - 1
        reached &= reached - 1
    while vacated:
        add_row(parameters, accumulator, piece_row(parameters, viewpoint, old, vacated), -1)
        vacated &= vacated - 1
    while reached:
        add_row(parameters, accumulator, piece_row(parameters, viewpoint, pos, reached), 1)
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
    find_viewpoint(viewpoint, parameters, pos, perspective)
    cached = network.refresh_cache[perspective][viewpoint.king_bucket][viewpoint.orientation & 1]
    apply_feature_changes(parameters, cached.accumulator, pos, cached.pos, viewpoint)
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
) -> None:
    """Compute one perspective's accumulator incrementally, from the parent's."""
    viewpoint = Viewpoint()
    earlier = Viewpoint()
    parameters = network.parameters
    find_viewpoint(viewpoint, parameters, pos, perspective)
    find_viewpoint(earlier, parameters, old, perspective)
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
        apply_feature_changes(parameters, accumulator, pos, old, viewpoint)
    else:
        removed = piece_row(parameters, viewpoint, old, vacated)
        added = piece_row(parameters, viewpoint, pos, reached)
        if captured:
            victim = piece_row(parameters, viewpoint, old, captured)
            replace_two_rows(parameters, accumulator, old_accumulator, added, removed, victim)
        else:
            replace_row(parameters, accumulator, old_accumulator, added, removed)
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
        update_accumulator(network, target, pos, source, old, perspective)
