"""All that Python may call. It trusts its arguments, which the facade has checked."""

from collections.abc import Sequence

from .board.legality import is_legal
from .board.make_move import play_move_or_pass
from .board.movegen import list_moves
from .board.moves import MAX_MOVES, Move
from .board.packed_position import SETUP_WORDS, describe, set_up
from .board.perft import count_leaves
from .board.position import Position, survey
from .board.see import wins_at_least
from .board.types import COLOURS, FIFTY_MOVES, MAX_PLY, WHITE, Colour, Key, Score
from .dialect import I16, I64, U64, Buffer, Int, array, assign, copy, exported, nogil, tail, view
from .eval.classical import Evaluator, evaluate, load_weights, trace_terms
from .eval.endgame import drawishness
from .eval.material import phase_of
from .eval.terms import WEIGHT_COUNT, Weight
from .eval.trace import Tapered
from .nnue.accumulator import Network, attach_network, refresh_both_sums, update_both_sums
from .nnue.architecture import MAX_HIDDEN
from .nnue.inference import is_known_ending, network_output, network_score
from .search.draws import is_draw
from .search.mate_search import forces_mate
from .search.negamax import negamax
from .search.stack import NODES_BETWEEN_POLLS, Search, link_path
from .search.transposition import AGES, BUCKET_WORDS, permille_full


@exported
class Rules:
    """One position, and what the rules say about it."""

    pos = Position()

    def __init__(self, setup: Buffer) -> None:
        set_up(self.pos, view(U64, setup))
        survey(self.pos)

    def key(self) -> Key:
        return self.pos.key

    def write_setup(self, setup: Buffer) -> None:
        describe(self.pos, view(U64, setup))

    def is_check(self) -> bool:
        return self.pos.checkers != 0

    def moves(self) -> list[int]:
        moves = array(Move, MAX_MOVES)
        return [moves[index] for index in range(list_moves(self.pos, moves))]

    def allows(self, move: Move) -> bool:
        return is_legal(self.pos, move)

    def exchange_wins(self, move: Move, threshold: Score) -> bool:
        return wins_at_least(self.pos, move, threshold)

    def play(self, move: Move) -> None:
        before = Position()
        copy(before, self.pos)
        play_move_or_pass(self.pos, before, move)
        survey(self.pos)

    def perft(self, depth: Int) -> U64:
        with nogil():
            leaves: U64 = count_leaves(self.pos, depth)
        return leaves


@exported
class Tracer:
    """Evaluates positions outside a search, and tells how."""

    evaluator = Evaluator()
    pos = Position()

    def __init__(self, weights: Buffer) -> None:
        load_weights(self.evaluator, view(Tapered, weights))

    def set_position(self, setup: Buffer) -> None:
        set_up(self.pos, view(U64, setup))

    def evaluate(self) -> Score:
        """From White's side, by the code that plays."""
        return evaluate(self.evaluator, self.pos)

    def phase(self) -> Int:
        return phase_of(self.pos)

    def drawishness(self, leader: Colour) -> Weight:
        return drawishness(self.pos, leader)

    def trace(self) -> list[tuple[int, int, int]]:
        """Each weight that either side has earned, with White's count less Black's, and where."""
        trace_terms(self.evaluator, self.pos)
        trace = self.evaluator.trace
        return [(w, trace.counts[w], trace.where[w]) for w in range(WEIGHT_COUNT) if trace.where[w]]

    def write_counts(self, row: Buffer) -> None:
        """The same counts, as WEIGHT_COUNT 16-bit numbers."""
        trace_terms(self.evaluator, self.pos)
        counts = view(I16, row)
        for weight in range(WEIGHT_COUNT):
            counts[weight] = self.evaluator.trace.counts[weight]


@exported
class NetworkProbe:
    """Asks the network about positions outside a search. Scores are for the side to move."""

    network = Network()
    evaluator = Evaluator()
    pos = Position()
    sums = array(I16, COLOURS * MAX_HIDDEN)
    parameters: Buffer

    def __init__(self, weights: Buffer, parameters: Buffer, width: Int) -> None:
        self.parameters = parameters
        attach_network(self.network, view(I16, parameters), width)
        load_weights(self.evaluator, view(Tapered, weights))

    def set_position(self, setup: Buffer) -> None:
        set_up(self.pos, view(U64, setup))
        refresh_both_sums(self.network, self.sums, self.pos)

    def play(self, move: Move) -> None:
        """Update the sums as the search does."""
        before = Position()
        copy(before, self.pos)
        play_move_or_pass(self.pos, before, move)
        update_both_sums(self.network, self.sums, self.pos, self.sums, before)

    def output(self) -> Score:
        return network_output(self.network, self.pos, self.sums)

    def is_known_ending(self) -> bool:
        return is_known_ending(self.pos)

    def score(self) -> Score:
        """The output, as what is known about endings amends it."""
        if is_known_ending(self.pos):
            return evaluate(self.evaluator, self.pos) * (1 if self.pos.side == WHITE else -1)
        return network_score(self.network, self.evaluator, self.pos, self.sums)


@exported
class Searcher:
    """One thread's search."""

    search = Search()
    # The search points into these, so they must live as long as it does.
    table_memory: Buffer
    deadline_memory: Buffer
    network_memory: tuple[Buffer, Buffer]

    def __init__(self, table_memory: Buffer, weights: Buffer, margins: dict[str, int]) -> None:
        search = self.search
        self.table_memory = table_memory
        search.table.words = view(U64, table_memory)
        search.table.buckets = len(table_memory) // (8 * BUCKET_WORDS)
        load_weights(search.evaluator, view(Tapered, weights))
        assign(search.margins, margins)
        link_path(search)

    def use_network(self, parameters: Buffer, width: Int, sums: Buffer) -> None:
        """`sums` has room for both sides at each ply, the root's included."""
        self.network_memory = parameters, sums
        attach_network(self.search.network, view(I16, parameters), width)
        for ply in range(MAX_PLY + 1):
            self.search.path[ply].sums = tail(view(I16, sums), ply * COLOURS * width)

    def set_level(self, horizon: Int, misjudgement: Score, seed: U64) -> None:
        self.search.horizon = horizon
        self.search.misjudgement = misjudgement
        self.search.misjudgement_seed = seed

    def set_game(self, setups: Buffer) -> None:
        """The position to search, then those before it that could recur, latest first."""
        root = self.search.path[0].pos
        earlier: Int = len(setups) // (8 * SETUP_WORDS) - 1
        for plies_back in range(earlier, -1, -1):
            set_up(root, tail(view(U64, setups), plies_back * SETUP_WORDS))
            self.search.keys[FIFTY_MOVES - plies_back] = root.key
        root.reversible_plies = earlier
        survey(root)
        if self.search.network.width:
            refresh_both_sums(self.search.network, self.search.path[0].sums, root)
            self.search.path[0].has_sums = True

    def is_drawn(self) -> bool:
        return is_draw(self.search, self.search.path[0])

    def begin(self, deadline_memory: Buffer) -> None:
        search = self.search
        self.deadline_memory = deadline_memory
        search.deadline_ns = view(I64, deadline_memory)
        search.table.age = (search.table.age + 1) & (AGES - 1)
        search.nodes = 0
        search.deepest_ply = 0
        search.stopped = False

    def restrict(self, moves: Sequence[int], node_limit: I64) -> None:
        """What is searched next keeps to these root moves, and tries the first of them first."""
        search = self.search
        search.root_move_count = len(moves)
        for index in range(search.root_move_count):
            search.root_moves[index] = moves[index]
        search.node_limit = node_limit
        search.next_poll = min(max(search.nodes, NODES_BETWEEN_POLLS), node_limit)

    def prove_mate(self, moves: Int) -> list[int]:
        """A line that mates within this many moves, if there is one."""
        root = self.search.path[0]
        with nogil():
            is_proven = forces_mate(self.search, root, moves)
        return [root.line[index] for index in range(root.line_length if is_proven else 0)]

    def search_root(self, depth: Int, alpha: Score, beta: Score) -> tuple[int, list[int], float]:
        """A score, a line, and that line's share of the nodes.

        The line is empty if no move beat alpha. After a stop, all come from the moves that were
        searched in full.
        """
        search = self.search
        root = search.path[0]
        search.root_depth = depth
        root.child.cutoffs = 0
        nodes_before = search.nodes
        with nogil():
            score = negamax(search, root, alpha, beta, depth, False)
        line = [root.line[index] for index in range(root.line_length)]
        share = float(search.root_line_nodes) / max(search.nodes - nodes_before, 1)
        return search.root_score if search.stopped else score, line, share

    def aspiration_window(self) -> Score:
        return self.search.margins.aspiration_window

    def was_stopped(self) -> bool:
        return self.search.stopped

    def nodes(self) -> I64:
        return self.search.nodes

    def deepest_ply(self) -> Int:
        return self.search.deepest_ply

    def hashfull(self) -> Int:
        return permille_full(self.search.table)
