"""What the lab calls for standard chess alone. Each function trusts the sizes of its buffers."""

from collections.abc import Mapping

from engine.kernel.board.packed_position import PACKED_HALFMOVE_CLOCK, PACKED_WORDS, unpack_position
from engine.kernel.board.position import Position
from engine.kernel.board.types import WHITE, Score
from engine.kernel.dialect import (
    F32,
    I8,
    I16,
    I64,
    U8,
    U64,
    Buffer,
    Int,
    exported,
    nogil,
    tail,
    view,
)
from engine.kernel.nnue.architecture import BLOCK, FEATURES
from engine.kernel.search.visit_log import VISIT_WORDS

from .api import read_records as read_records
from .api import write_features as write_features
from .api import write_records as write_records
from .input_layer import (
    PAIRS,
    accumulate,
    add_gradients,
    replace_by_gradient,
    round_weights,
    write_products,
)
from .quiet_visits import is_drawn_by_lot, is_quiet_position
from .records import RECORD_BYTES, write_record
from .stockfish_network import TEACHER_INPUTS, TEACHER_WIDTH, StockfishNetwork, teacher_score


@exported
class Teacher:
    """Scores positions with a Stockfish network, whose arrays it keeps alive."""

    teacher = StockfishNetwork()
    pos = Position()
    arrays: Mapping[str, Buffer]

    def __init__(self, arrays: Mapping[str, Buffer]) -> None:
        self.arrays = arrays
        teacher = self.teacher
        teacher.input_biases = view(I16, arrays["input_biases"])
        teacher.input_weights = view(I16, arrays["input_weights"])
        teacher.piece_square_values = view(Int, arrays["piece_square_values"])
        teacher.first_weights = view(I8, arrays["first_weights"])
        teacher.first_biases = view(Int, arrays["first_biases"])
        teacher.second_weights = view(I8, arrays["second_weights"])
        teacher.second_biases = view(Int, arrays["second_biases"])
        teacher.final_weights = view(Int, arrays["final_weights"])
        teacher.final_biases = view(Int, arrays["final_biases"])

    def score(self, packed: Buffer) -> Score:
        """Return centipawns for the side to move."""
        unpack_position(self.pos, view(U64, packed))
        return teacher_score(self.teacher, self.pos)

    def write_samples(
        self, samples: Buffer, scores: Buffer, visit_log: Buffer, count: Int, seed: U64
    ) -> Int:
        """Score some quiet positions of a log, from White's side, and return how many."""
        pos = self.pos
        records = view(U8, samples)
        for_white = view(Int, scores)
        visits = view(U64, visit_log)
        written: Int = 0
        for index in range(count):
            visit = tail(visits, index * VISIT_WORDS)
            if is_drawn_by_lot(seed + index, visit[PACKED_WORDS], visit[PACKED_HALFMOVE_CLOCK]):
                unpack_position(pos, visit)
                if is_quiet_position(pos):
                    write_record(tail(records, written * RECORD_BYTES), pos)
                    score = teacher_score(self.teacher, pos)
                    for_white[written] = score if pos.side == WHITE else -score
                    written += 1
        return written


@exported
def teacher_shape() -> tuple[int, int]:
    """Return the width of the teacher's accumulator, and its number of inputs."""
    return TEACHER_WIDTH, TEACHER_INPUTS


@exported
def decode_leb128(numbers: Buffer, count: I64, encoded: Buffer) -> None:
    """Decode signed LEB128: seven bits a byte, lowest first, and a high bit on all but the last."""
    decoded = view(Int, numbers)
    octets = view(U8, encoded)
    for index in range(count):
        last: Int = 0
        while octets[last] & 128:
            last += 1
        number: Int = (octets[last] ^ 64) - 64
        for earlier in range(last - 1, -1, -1):
            number = number * 128 + (octets[earlier] & 127)
        decoded[index] = number
        octets = tail(octets, last + 1)


@exported
def round_block(rounded: Buffer, own: Buffer, shared: Buffer, king_buckets: Int) -> None:
    target = view(I16, rounded)
    weights = view(F32, own)
    common = view(F32, shared)
    with nogil():
        for start in range(0, king_buckets * FEATURES * BLOCK, FEATURES * BLOCK):
            round_weights(tail(target, start), tail(weights, start), common, 0.5)


@exported
def accumulate_block(
    accumulators: Buffer, biases: Buffer, weights: Buffer, features: Buffer, starts: Buffer
) -> None:
    """`features` and `starts` are a compressed sparse matrix, with a row for each accumulator."""
    sums = view(I16, accumulators)
    first = view(I16, biases)
    matrix = view(I16, weights)
    listed = view(Int, features)
    at = view(Int, starts)
    rows: Int = len(starts) - 1
    with nogil():
        for row in range(rows):
            length = at[row + 1] - at[row]
            accumulate(tail(sums, row * BLOCK), first, matrix, tail(listed, at[row]), length)


@exported
def multiply_block(products: Buffer, accumulators: Buffer, rows: Int) -> None:
    target = view(F32, products)
    sums = view(I16, accumulators)
    with nogil():
        for row in range(rows):
            write_products(tail(target, row * PAIRS), tail(sums, row * BLOCK))


@exported
def differentiate_block(accumulators: Buffer, product_gradients: Buffer, rows: Int) -> None:
    """Replace each accumulator by its gradient."""
    sums = view(I16, accumulators)
    given = view(F32, product_gradients)
    with nogil():
        for row in range(rows):
            replace_by_gradient(tail(sums, row * BLOCK), tail(given, row * PAIRS))


@exported
def add_block_gradients(
    weight_gradients: Buffer, gradients: Buffer, rows: Buffer, starts: Buffer, scale: F32
) -> None:
    """`rows` and `starts` are a compressed sparse matrix, with a row for each feature."""
    totals = view(F32, weight_gradients)
    matrix = view(I16, gradients)
    listed = view(Int, rows)
    at = view(Int, starts)
    features: Int = len(starts) - 1
    with nogil():
        for feature in range(features):
            length = at[feature + 1] - at[feature]
            total = tail(totals, feature * BLOCK)
            add_gradients(total, matrix, tail(listed, at[feature]), length, scale)
