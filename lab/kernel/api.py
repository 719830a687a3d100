"""What the lab calls for any variant. Each function trusts the sizes of its buffers."""

from engine.kernel.board.packed_position import PACKED_WORDS, pack_position, unpack_position
from engine.kernel.board.position import Position
from engine.kernel.board.types import COLOURS
from engine.kernel.dialect import I64, U8, U64, Buffer, Int, exported, tail, view
from engine.kernel.nnue.features import output_bucket

from .active_features import append_features
from .records import RECORD_BYTES, read_record, write_record


@exported
def write_records(samples: Buffer, packed_positions: Buffer, count: I64) -> None:
    pos = Position()
    records = view(U8, samples)
    words = view(U64, packed_positions)
    for index in range(count):
        unpack_position(pos, tail(words, index * PACKED_WORDS))
        write_record(tail(records, index * RECORD_BYTES), pos)


@exported
def read_records(packed_positions: Buffer, samples: Buffer, count: I64) -> None:
    pos = Position()
    records = view(U8, samples)
    words = view(U64, packed_positions)
    for index in range(count):
        read_record(pos, tail(records, index * RECORD_BYTES))
        pack_position(pos, tail(words, index * PACKED_WORDS))


@exported
def write_features(
    features: Buffer,
    row_ends: Buffer,
    output_buckets: Buffer,
    samples: Buffer,
    count: Int,
    king_buckets: Buffer,
) -> None:
    """Write two rows of features for each sample: the mover's, and then the other side's."""
    pos = Position()
    records = view(U8, samples)
    listed = view(Int, features)
    ends = view(Int, row_ends)
    buckets = view(I64, output_buckets)
    table = view(U8, king_buckets)
    total: Int = 0
    for index in range(count):
        read_record(pos, tail(records, index * RECORD_BYTES))
        buckets[index] = output_bucket(pos)
        for row in range(COLOURS):
            total = append_features(listed, total, pos, pos.side ^ row, table)
            ends[COLOURS * index + row] = total
