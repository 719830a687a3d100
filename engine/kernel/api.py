"""The classes that Python calls. They trust their arguments, which the facade has checked."""

from collections.abc import Sequence

from .board.legality import is_legal
from .board.make_move import make_move_or_null
from .board.movegen import generate_moves
from .board.moves import MAX_MOVES, Move
from .board.packed_position import PACKED_WORDS, pack_position, unpack_position
from .board.perft import perft
from .board.position import Position, find_checks_pins_and_threats
from .board.see import see_ge
from .board.types import COLOURS, FIFTY_MOVES, MAX_PLY, WHITE, Colour, Key, Score
from .dialect import (
    I16,
    I64,
    U8,
    U64,
    Buffer,
    Int,
    array,
    assign,
    copy,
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
from .nnue.accumulator import Network, attach_network, refresh_accumulators, update_accumulators
from .nnue.architecture import MAX_HIDDEN
from .nnue.inference import evaluate_nnue, is_known_ending, nnue_output
from .search.draws import is_draw
from .search.mate_search import forces_mate
from .search.negamax import negamax
from .search.stack import NODES_BETWEEN_POLLS, ThreadData, forget_searches, init_stack
from .search.static_eval import set_contempt
from .search.transposition import AGES, BUCKET_WORDS, hashfull


@exported
class Rules:
    """One position, with move generation, legality, static exchange evaluation and perft."""

    pos = Position()

    def __init__(self, packed: Buffer) -> None:
        unpack_position(self.pos, view(U64, packed))
        find_checks_pins_and_threats(self.pos)

    def key(self) -> Key:
        return self.pos.key

    def write_packed(self, packed: Buffer) -> None:
        pack_position(self.pos, view(U64, packed))

    def is_check(self) -> bool:
        return self.pos.checkers != 0

    def moves(self) -> list[int]:
        moves = array(Move, MAX_MOVES)
        return [moves[index] for index in range(generate_moves(self.pos, moves))]

    def is_legal(self, move: Move) -> bool:
        return is_legal(self.pos, move)

    def see_ge(self, move: Move, threshold: Score) -> bool:
        return see_ge(self.pos, move, threshold)

    def make_move(self, move: Move) -> None:
        before = Position()
        copy(before, self.pos)
        make_move_or_null(self.pos, before, move)
        find_checks_pins_and_threats(self.pos)

    def perft(self, depth: Int) -> U64:
        with nogil():
            leaves: U64 = perft(self.pos, depth)
        return leaves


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
class NnueProbe:
    """Runs the NNUE outside a search. Scores are for the side to move."""

    network = Network()
    evaluator = Evaluator()
    pos = Position()
    accumulator = array(I16, COLOURS * MAX_HIDDEN)
    parameters: Buffer

    def __init__(self, weights: Buffer, parameters: Buffer, width: Int) -> None:
        self.parameters = parameters
        attach_network(self.network, view(I16, parameters), width)
        load_weights(self.evaluator, view(Tapered, weights))

    def set_position(self, packed: Buffer) -> None:
        unpack_position(self.pos, view(U64, packed))
        refresh_accumulators(self.network, self.accumulator, self.pos)

    def make_move(self, move: Move) -> None:
        """Make a move, and update the accumulator incrementally as the search does."""
        before = Position()
        copy(before, self.pos)
        make_move_or_null(self.pos, before, move)
        update_accumulators(self.network, self.accumulator, self.pos, self.accumulator, before)

    def output(self) -> Score:
        return nnue_output(self.network, self.pos, self.accumulator)

    def is_known_ending(self) -> bool:
        return is_known_ending(self.pos)

    def score(self) -> Score:
        """Return the score that the search would use, which differs in known endings."""
        if is_known_ending(self.pos):
            return evaluate(self.evaluator, self.pos) * (1 if self.pos.side == WHITE else -1)
        return evaluate_nnue(self.network, self.evaluator, self.pos, self.accumulator)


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
        find_checks_pins_and_threats(situation.pos)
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
class Worker:
    """The alpha-beta search of one thread, with its own histories and caches."""

    thread = ThreadData()
    # The thread data points into these buffers, so they must live as long as it does.
    tt_memory: Buffer
    deadline_memory: Buffer
    network_memory: tuple[Buffer, Buffer]

    def __init__(self, tt_memory: Buffer, weights: Buffer, margins: dict[str, int]) -> None:
        thread = self.thread
        self.tt_memory = tt_memory
        thread.tt.words = view(U64, tt_memory)
        thread.tt.buckets = len(tt_memory) // (8 * BUCKET_WORDS)
        load_weights(thread.evaluator, view(Tapered, weights))
        assign(thread.margins, margins)
        init_stack(thread)

    def use_network(self, parameters: Buffer, width: Int, accumulators: Buffer) -> None:
        """Evaluate with the NNUE. `accumulators` holds both perspectives for each ply."""
        self.network_memory = parameters, accumulators
        attach_network(self.thread.network, view(I16, parameters), width)
        for ply in range(MAX_PLY + 1):
            self.thread.stack[ply].accumulator = tail(
                view(I16, accumulators), ply * COLOURS * width
            )

    def set_game(self, packed_positions: Buffer) -> None:
        """Take the root, followed by the earlier positions that could recur, latest first."""
        root = self.thread.stack[0].pos
        earlier: Int = len(packed_positions) // (8 * PACKED_WORDS) - 1
        for plies_back in range(earlier, -1, -1):
            unpack_position(root, tail(view(U64, packed_positions), plies_back * PACKED_WORDS))
            self.thread.keys[FIFTY_MOVES - plies_back] = root.key
        root.reversible_plies = earlier
        find_checks_pins_and_threats(root)
        if self.thread.network.width:
            refresh_accumulators(self.thread.network, self.thread.stack[0].accumulator, root)
            self.thread.stack[0].has_accumulator = True

    def set_odds(self, gives_odds: bool) -> None:
        """Call this after `set_game`. The side to move at the root is the one that gives odds."""
        set_contempt(self.thread, gives_odds)

    def is_drawn(self) -> bool:
        return is_draw(self.thread, self.thread.stack[0])

    def start_search(self, deadline_memory: Buffer) -> None:
        """Reset the counters, and begin a new generation of transposition table entries."""
        thread = self.thread
        self.deadline_memory = deadline_memory
        thread.deadline_ns = view(I64, deadline_memory)
        thread.tt.age = (thread.tt.age + 1) & (AGES - 1)
        thread.nodes = 0
        thread.seldepth = 0
        thread.stopped = False

    def set_root_moves(self, moves: Sequence[int], node_limit: I64) -> None:
        """Restrict the next search to these root moves. The first is searched first."""
        thread = self.thread
        thread.root_move_count = len(moves)
        for index in range(thread.root_move_count):
            thread.root_moves[index] = moves[index]
        thread.node_limit = node_limit
        thread.next_poll = min(max(thread.nodes, NODES_BETWEEN_POLLS), node_limit)

    def prove_mate(self, moves: Int) -> list[int]:
        """Return a line that mates within this many moves, or an empty one."""
        root = self.thread.stack[0]
        with nogil():
            is_proven = forces_mate(self.thread, root, moves)
        return [root.pv[index] for index in range(root.pv_length if is_proven else 0)]

    def search_root(self, depth: Int, alpha: Score, beta: Score) -> tuple[int, list[int], float]:
        """Return the score, the PV, and the best move's share of the nodes.

        The PV is empty if no move beat alpha. If the search was stopped, all three describe only
        the moves that were searched in full.
        """
        thread = self.thread
        root = thread.stack[0]
        thread.root_depth = depth
        root.child.cutoff_count = 0
        nodes_before = thread.nodes
        with nogil():
            score = negamax(thread, root, alpha, beta, depth, False)
        pv = [root.pv[index] for index in range(root.pv_length)]
        share = float(thread.best_move_nodes) / max(thread.nodes - nodes_before, 1)
        return thread.root_score if thread.stopped else score, pv, share

    def score_moves(self, rows: Buffer, enough_nodes: Int, node_limit: I64) -> Int:
        """Write the table of `human.move_scores`, and return the number of legal moves.

        It forgets earlier searches first, so that the table depends on the game alone.
        """
        thread = self.thread
        numbers = view(I16, rows)
        thread.node_limit = node_limit
        thread.next_poll = min(NODES_BETWEEN_POLLS, node_limit)
        with nogil():
            forget_searches(thread)
            count: Int = score_moves(thread, numbers, enough_nodes)
        return count

    def deepen_rows(self, rows: Buffer, count: Int, nodes: Int) -> None:
        """Spend these nodes on some rows of the table that `score_moves` has just written."""
        thread = self.thread
        numbers = view(I16, rows)
        thread.node_limit = thread.next_poll = thread.nodes + nodes
        thread.stopped = False
        with nogil():
            deepen_evenly(thread, numbers, count, thread.node_limit)

    def aspiration_window(self) -> Score:
        return self.thread.margins.aspiration_window

    def was_stopped(self) -> bool:
        return self.thread.stopped

    def nodes(self) -> I64:
        return self.thread.nodes

    def seldepth(self) -> Int:
        return self.thread.seldepth

    def hashfull(self) -> Int:
        return hashfull(self.thread.tt)
