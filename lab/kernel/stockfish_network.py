"""Evaluates a position with the large network of Stockfish 17, from its `.nnue` file.

The network has the form of our layered one, with a king bucket for each square, a wider
accumulator, and a piece-square table that adds straight to the score.
"""

from typing import Final

from engine.kernel.board.bitboards import QUEENSIDE, has_square
from engine.kernel.board.position import Position, changed_squares, king_square, occupied_squares
from engine.kernel.board.types import (
    COLOURS,
    KING,
    PAWN,
    PIECE_TYPES,
    SQUARES,
    Colour,
    Piece,
    Score,
    Square,
    colour_of,
    file_of,
    rank_of,
    type_of,
)
from engine.kernel.dialect import (
    I8,
    I16,
    U8,
    Array,
    Int,
    array,
    copy,
    inline,
    kernel,
    squares,
    struct,
    tail,
)
from engine.kernel.intrinsics import divide, popcount
from engine.kernel.nnue.architecture import (
    FIRST_UNITS,
    FULL_ACTIVATION,
    OUTPUT_BUCKETS,
    SECOND_UNITS,
    WEIGHT_BITS,
)
from engine.kernel.nnue.features import output_bucket
from engine.kernel.nnue.hidden_layers import (
    activate_first_layer,
    add_second_layer,
    add_sparse_inputs,
    multiply_pairs,
)

TEACHER_WIDTH: Final[Int] = 3072
# Both kings share one plane of 64 features.
TEACHER_PLANES: Final[Int] = 11
TEACHER_INPUTS: Final[Int] = 32 * TEACHER_PLANES * SQUARES
# The last of the first layer's units adds to the output, with this weight in 1024ths.
SKIP_WEIGHT: Final[Int] = 1209
# The network understates a lead while much is left on the board, so each piece adds its entry here
# to a factor that starts at FULL_WEIGHT.
MATERIAL_WEIGHTS: Final[tuple[Int, ...]] = (0, 2, 3, 3, 5, 10, 0)
FULL_WEIGHT: Final[Int] = 300
OUTPUTS_PER_CENTIPAWN: Final[Int] = 60


@struct
class TeacherEntry:
    """The last position with a king on some square, and the accumulator for it."""

    pos = Position()
    accumulator = array(I16, TEACHER_WIDTH)


@struct
class StockfishNetwork:
    input_biases: Array[I16]
    input_weights: Array[I16]
    piece_square_values: Array[Int]
    first_weights: Array[I8]
    first_biases: Array[Int]
    second_weights: Array[I8]
    second_biases: Array[Int]
    final_weights: Array[Int]
    final_biases: Array[Int]
    cache = array(TeacherEntry, COLOURS, SQUARES)


@inline
def teacher_feature(perspective: Colour, king: Square, piece: Piece, square: Square) -> Int:
    """Each perspective has its own back rank first, and its king on the kingside."""
    orientation = 56 * perspective ^ 7 * has_square(QUEENSIDE, king)
    bucket = 4 * (7 - rank_of(king ^ orientation)) + 7 - file_of(king ^ orientation)
    is_enemy = colour_of(piece) != perspective and type_of(piece) != KING
    plane = 2 * (type_of(piece) - PAWN) + is_enemy
    return (bucket * TEACHER_PLANES + plane) * SQUARES + (square ^ orientation)


@inline
def teacher_accumulator(teacher: StockfishNetwork, pos: Position, side: Colour) -> Array[I16]:
    """The positions of one search are much alike, so few features change from one to the next."""
    king = king_square(pos, side)
    cached = teacher.cache[side][king]
    accumulator = cached.accumulator
    if not occupied_squares(cached.pos):
        for unit in range(TEACHER_WIDTH):
            accumulator[unit] = teacher.input_biases[unit]
    changed = changed_squares(pos, cached.pos)
    for square in squares(changed & occupied_squares(cached.pos)):
        feature = teacher_feature(side, king, cached.pos.board[square], square)
        row = tail(teacher.input_weights, feature * TEACHER_WIDTH)
        for unit in range(TEACHER_WIDTH):
            accumulator[unit] -= row[unit]
    for square in squares(changed & occupied_squares(pos)):
        feature = teacher_feature(side, king, pos.board[square], square)
        row = tail(teacher.input_weights, feature * TEACHER_WIDTH)
        for unit in range(TEACHER_WIDTH):
            accumulator[unit] += row[unit]
    copy(cached.pos, pos)
    return accumulator


@inline
def piece_square_sum(teacher: StockfishNetwork, pos: Position, side: Colour) -> Int:
    total: Int = 0
    for square in squares(occupied_squares(pos)):
        feature = teacher_feature(side, king_square(pos, side), pos.board[square], square)
        total += teacher.piece_square_values[feature * OUTPUT_BUCKETS + output_bucket(pos)]
    return total


@inline
def positional_output(teacher: StockfishNetwork, pos: Position) -> Int:
    products = array(U8, TEACHER_WIDTH)
    first = array(Int, FIRST_UNITS)
    activations = array(U8, 2 * FIRST_UNITS)
    second = array(Int, SECOND_UNITS)
    half = TEACHER_WIDTH >> 1
    multiply_pairs(products, teacher_accumulator(teacher, pos, pos.side), half)
    multiply_pairs(tail(products, half), teacher_accumulator(teacher, pos, pos.side ^ 1), half)

    bucket = output_bucket(pos)
    for unit in range(FIRST_UNITS):
        first[unit] = teacher.first_biases[bucket * FIRST_UNITS + unit]
    weights = tail(teacher.first_weights, bucket * TEACHER_WIDTH * FIRST_UNITS)
    add_sparse_inputs(first, products, TEACHER_WIDTH, weights)
    activate_first_layer(activations, first)

    for unit in range(SECOND_UNITS):
        second[unit] = teacher.second_biases[bucket * SECOND_UNITS + unit]
    weights = tail(teacher.second_weights, bucket * 2 * FIRST_UNITS * SECOND_UNITS)
    add_second_layer(second, activations, weights)

    total = teacher.final_biases[bucket] + divide(first[FIRST_UNITS - 1] * SKIP_WEIGHT, 1024)
    for unit in range(SECOND_UNITS):
        active = max(0, min(second[unit] >> WEIGHT_BITS, FULL_ACTIVATION))
        total += active * teacher.final_weights[bucket * SECOND_UNITS + unit]
    return total


@kernel
def teacher_score(teacher: StockfishNetwork, pos: Position) -> Score:
    """Return centipawns for the side to move."""
    ours = piece_square_sum(teacher, pos, pos.side)
    theirs = piece_square_sum(teacher, pos, pos.side ^ 1)
    output = positional_output(teacher, pos) + divide(ours - theirs, 2)
    weight = FULL_WEIGHT
    for piece_type in range(PAWN, PIECE_TYPES):
        weight += MATERIAL_WEIGHTS[piece_type] * popcount(pos.by_type[piece_type])
    return divide(output * weight, FULL_WEIGHT * OUTPUTS_PER_CENTIPAWN)
