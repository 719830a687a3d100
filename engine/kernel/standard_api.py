"""What Python calls for standard chess alone. The variants' builds leave this file out."""

from .api import NnueArrays as NnueArrays
from .api import NnueProbe as NnueProbe
from .api import Rules as Rules
from .api import Worker as Worker
from .board.packed_position import unpack_position
from .board.position import Position
from .board.types import Colour, Score
from .dialect import (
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
from .eval.classical import Evaluator, evaluate, load_weights, trace_terms
from .eval.endgame import scaling_weight
from .eval.material import game_phase
from .eval.terms import WEIGHT_COUNT, Weight
from .eval.trace import Tapered
from .human.architecture import MOVE_RECORD
from .human.inference import HumanNetwork, attach_human_network, move_logit, read_position_record
from .human.move_inputs import write_move_record
from .human.move_scores import deepen_evenly, row_at, score_moves
from .human.position_inputs import write_position_record
from .human.situation import Situation, study_situation
from .search.mate_search import forces_mate
from .search.stack import NODES_BETWEEN_POLLS, forget_searches
from .variants.rules import find_constraints_and_threats


@exported
class Tracer:
    """Runs the classical evaluation outside a search, for explanations and for the tuner."""

    evaluator = Evaluator()
    pos = Position()

    def __init__(self, weights: Buffer) -> None:
        load_weights(self.evaluator, view(Tapered, weights))

    def set_position(self, packed: Buffer) -> None:
        unpack_position(self.pos, view(U64, packed))

    def evaluate(self) -> Score:
        """Return the score from White's side, computed by the same code as in a search."""
        return evaluate(self.evaluator, self.pos)

    def phase(self) -> Int:
        return game_phase(self.pos)

    def scaling_weight(self, leader: Colour) -> Weight:
        return scaling_weight(self.pos, leader)

    def trace(self) -> list[tuple[int, int, int]]:
        """Return (weight, White's count less Black's, squares) for each weight that applies."""
        trace_terms(self.evaluator, self.pos)
        trace = self.evaluator.trace
        return [(w, trace.counts[w], trace.where[w]) for w in range(WEIGHT_COUNT) if trace.where[w]]

    def write_counts(self, row: Buffer) -> None:
        """Write every weight's count into `row`, as WEIGHT_COUNT 16-bit numbers."""
        trace_terms(self.evaluator, self.pos)
        counts = view(I16, row)
        for weight in range(WEIGHT_COUNT):
            counts[weight] = self.evaluator.trace.counts[weight]


@exported
class MovePredictor:
    """Turns a position and its table of scores into records, and the records into logits."""

    situation = Situation()
    network = HumanNetwork()

    def write_records(
        self,
        packed: Buffer,
        recent: Buffer,
        rows: Buffer,
        rating: Int,
        estimated_seconds: Int,
        position_record: Buffer,
        move_records: Buffer,
    ) -> None:
        situation = self.situation
        count: Int = len(move_records) // (2 * MOVE_RECORD)
        unpack_position(situation.pos, view(U64, packed))
        find_constraints_and_threats(situation.pos)
        study_situation(situation, view(I16, rows), count, view(U8, recent))
        write_position_record(view(I16, position_record), situation, rating, estimated_seconds)
        records = view(I16, move_records)
        for index in range(count):
            row = row_at(situation.rows, index)
            write_move_record(tail(records, index * MOVE_RECORD), situation, row)

    def logits(
        self, parameters: Buffer, position_record: Buffer, move_records: Buffer
    ) -> list[int]:
        count: Int = len(move_records) // (2 * MOVE_RECORD)
        records = view(I16, move_records)
        attach_human_network(self.network, view(I16, parameters))
        read_position_record(self.network, view(I16, position_record))
        return [move_logit(self.network, tail(records, n * MOVE_RECORD)) for n in range(count)]


@exported
def prove_mate(worker: Worker, moves: Int) -> list[int]:
    """Return a line that mates within this many moves, or an empty one."""
    thread = worker.thread
    root = thread.stack[0]
    with nogil():
        is_proven = forces_mate(thread, root, moves)
    return [root.pv[index] for index in range(root.pv_length if is_proven else 0)]


@exported
def write_move_scores(worker: Worker, rows: Buffer, enough_nodes: Int, node_limit: I64) -> Int:
    """Write the table of `human.move_scores`, and return the number of legal moves.

    It forgets earlier searches first, so that the table depends on the game alone.
    """
    thread = worker.thread
    numbers = view(I16, rows)
    thread.node_limit = node_limit
    thread.next_poll = min(NODES_BETWEEN_POLLS, node_limit)
    with nogil():
        forget_searches(thread)
        count: Int = score_moves(thread, numbers, enough_nodes)
    return count


@exported
def deepen_move_scores(worker: Worker, rows: Buffer, count: Int, nodes: Int) -> None:
    """Spend these nodes on some rows of the table that `write_move_scores` has just written."""
    thread = worker.thread
    numbers = view(I16, rows)
    thread.node_limit = thread.next_poll = thread.nodes + nodes
    thread.stopped = False
    with nogil():
        deepen_evenly(thread, numbers, count, thread.node_limit)
