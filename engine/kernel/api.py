"""The classes that Python calls. They trust their arguments, which the facade has checked."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .board.moves import MAX_MOVES, Move
from .board.packed_position import PACKED_WORDS, pack_position, unpack_position
from .board.position import Position
from .board.types import COLOURS, FIFTY_MOVES, MAX_PLY, WHITE, Key, Outcome, Score
from .board.variant import STANDARD, VARIANT
from .dialect import (
    I8,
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
from .eval.classical import Evaluator, evaluate, load_weights
from .eval.trace import Tapered
from .nnue.accumulator import Network, attach_network, refresh_accumulators, update_accumulators
from .nnue.architecture import MAX_WIDTH
from .nnue.inference import evaluate_nnue, is_known_ending, nnue_output
from .nnue.parameters import Parameters
from .search.game_end import outcome_of
from .search.history_tables import age_quiet_history
from .search.margins import Margins
from .search.negamax import negamax
from .search.stack import NODES_BETWEEN_POLLS, ThreadData, init_stack
from .search.static_eval import set_root_contempt
from .search.transposition import AGES, BUCKET_WORDS, hashfull
from .search.visit_log import VISIT_WORDS
from .variants.perft import perft
from .variants.rules import (
    find_constraints_and_threats,
    generate_moves,
    is_legal,
    make_move_or_null,
)
from .variants.tactics import gains_at_least, is_forced


@exported
class Rules:
    """One position, with move generation, legality, static exchange evaluation and perft."""

    pos = Position()

    def __init__(self, packed: Buffer) -> None:
        unpack_position(self.pos, view(U64, packed))
        find_constraints_and_threats(self.pos)

    def key(self) -> Key:
        return self.pos.key

    def write_packed(self, packed: Buffer) -> None:
        pack_position(self.pos, view(U64, packed))

    def is_forced(self) -> bool:
        return is_forced(self.pos)

    def moves(self) -> list[int]:
        moves = array(Move, MAX_MOVES)
        return [moves[index] for index in range(generate_moves(self.pos, moves))]

    def is_legal(self, move: Move) -> bool:
        return is_legal(self.pos, move)

    def see_ge(self, move: Move, threshold: Score) -> bool:
        return gains_at_least(self.pos, move, threshold)

    def make_move(self, move: Move) -> None:
        before = Position()
        copy(before, self.pos)
        make_move_or_null(self.pos, before, move)
        find_constraints_and_threats(self.pos)

    def perft(self, depth: Int) -> U64:
        with nogil():
            leaves: U64 = perft(self.pos, depth)
        return leaves


@exported
class NnueArrays:
    """A network's arrays, which it keeps alive. Any number of probes and workers may share it."""

    parameters = Parameters()
    arrays: Mapping[str, Buffer]

    def __init__(self, width: Int, arrays: Mapping[str, Buffer]) -> None:
        self.arrays = arrays
        parameters = self.parameters
        parameters.width = width
        parameters.is_layered = "king_buckets" in arrays
        parameters.input_biases = view(I16, arrays["input_biases"])
        if VARIANT == STANDARD and parameters.is_layered:
            parameters.king_buckets = view(U8, arrays["king_buckets"])
            parameters.narrow_input_weights = view(I8, arrays["input_weights"])
            parameters.first_weights = view(I8, arrays["first_weights"])
            parameters.first_biases = view(Int, arrays["first_biases"])
            parameters.second_weights = view(I8, arrays["second_weights"])
            parameters.second_biases = view(Int, arrays["second_biases"])
            parameters.final_weights = view(Int, arrays["final_weights"])
            parameters.final_biases = view(Int, arrays["final_biases"])
            parameters.centipawns_per_unit = view(Int, arrays["centipawns_per_unit"])[0]
        else:
            parameters.input_weights = view(I16, arrays["input_weights"])
            parameters.output_weights = view(I16, arrays["output_weights"])
            parameters.output_biases = view(I16, arrays["output_biases"])


@exported
class NnueProbe:
    """Runs the NNUE outside a search. Scores are for the side to move."""

    network = Network()
    evaluator = Evaluator()
    pos = Position()
    accumulator = array(I16, COLOURS * MAX_WIDTH)
    network_memory: object

    def __init__(self, weights: Buffer, arrays: NnueArrays) -> None:
        self.network_memory = arrays
        attach_network(self.network, arrays.parameters)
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
        return VARIANT == STANDARD and is_known_ending(self.pos)

    def score(self) -> Score:
        """Return the score that the search would use, which differs in known endings."""
        if VARIANT == STANDARD and is_known_ending(self.pos):
            return evaluate(self.evaluator, self.pos) * (1 if self.pos.side == WHITE else -1)
        return evaluate_nnue(self.network, self.evaluator, self.pos, self.accumulator)


@exported
class Worker:
    """The alpha-beta search of one thread, with its own histories and caches."""

    thread = ThreadData()
    # The thread data points into these buffers, so they must live as long as it does.
    tt_memory: Buffer
    deadline_memory: Buffer
    network_memory: object
    visit_memory: Buffer
    main_worker: object

    def __init__(self, tt_memory: Buffer, weights: Buffer, margins: dict[str, int]) -> None:
        thread = self.thread
        self.tt_memory = tt_memory
        thread.tt.words = view(U64, tt_memory)
        thread.tt.buckets = len(tt_memory) // (8 * BUCKET_WORDS)
        load_weights(thread.evaluator, view(Tapered, weights))
        assign(Margins, thread.margins, margins)
        init_stack(thread)

    def use_network(self, arrays: NnueArrays, accumulators: Buffer) -> None:
        """Evaluate with the NNUE. `accumulators` holds both perspectives for each ply."""
        self.network_memory = arrays, accumulators
        attach_network(self.thread.network, arrays.parameters)
        for ply in range(MAX_PLY + 1):
            self.thread.stack[ply].accumulator = tail(
                view(I16, accumulators), ply * COLOURS * arrays.parameters.width
            )

    def help(self, main: Worker) -> None:
        """Share the main thread's corrections and its TT age. Call this after `start_search`."""
        self.main_worker = main
        self.thread.tt.age = main.thread.tt.age
        self.thread.corrections = main.thread.corrections

    def restart_visit_log(self, memory: Buffer) -> Int:
        """Log evaluated positions from the start of `memory`. Return how many the last log got."""
        log = self.thread.visit_log
        logged = log.count
        self.visit_memory = memory
        log.visits = view(U64, memory)
        log.capacity = len(memory) // (8 * VISIT_WORDS)
        log.count = 0
        return logged

    def set_game(self, packed_positions: Buffer) -> None:
        """Take the root, followed by the earlier positions that could recur, latest first."""
        root = self.thread.stack[0].pos
        earlier: Int = len(packed_positions) // (8 * PACKED_WORDS) - 1
        for plies_back in range(earlier, -1, -1):
            unpack_position(root, tail(view(U64, packed_positions), plies_back * PACKED_WORDS))
            self.thread.keys[FIFTY_MOVES - plies_back] = root.key
        root.reversible_plies = earlier
        find_constraints_and_threats(root)
        if self.thread.network.is_attached:
            refresh_accumulators(self.thread.network, self.thread.stack[0].accumulator, root)
            self.thread.stack[0].has_accumulator = True

    def set_contempt(self, contempt: Score, gives_odds: bool) -> None:
        """Call this after `set_game`. Both are those of the side to move at the root."""
        set_root_contempt(self.thread, contempt, gives_odds)

    def outcome(self) -> Outcome:
        return outcome_of(self.thread, self.thread.stack[0])

    def start_search(self, deadline_memory: Buffer) -> None:
        """Reset the counters, and age the transposition table and the quiet history."""
        thread = self.thread
        self.deadline_memory = deadline_memory
        thread.deadline_ns = view(I64, deadline_memory)
        thread.tt.age = (thread.tt.age + 1) & (AGES - 1)
        age_quiet_history(thread.history)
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
