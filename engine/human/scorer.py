"""Runs the kernel's shallow search of every move, for the predictor and for its training."""

from array import array

from engine.eval.network import Network
from engine.eval.weights import Weights
from engine.kernel.board.moves import MAX_MOVES
from engine.kernel.human.score_columns import ROW_DEEP, ROW_LENGTH
from engine.native.loader import kernel
from engine.search.threads import shipped_margins, use_network
from engine.search_control import Deadline

TT_BYTES = 1 << 17
# The model is trained on the scores that this many nodes give.
SCORING_NODES = 5000
# Only a position full of captures needs this many more. Its moves then keep the scores they have.
EXTRA_NODES = 15_000


class MoveScorer:
    """It always evaluates with the shipped network, since the model has learnt from its scores."""

    def __init__(self) -> None:
        tt_memory = bytearray(TT_BYTES)
        self._worker = kernel.Worker(tt_memory, Weights.load().packed, shipped_margins("network"))
        use_network(self._worker, Network.load())
        self._rows = array("h", [0]) * ((MAX_MOVES + 1) * ROW_LENGTH)
        # No clock stops this search, which is short, so that its scores are always the same.
        self._no_deadline = Deadline()

    def score(self, game: bytearray, nodes: int = SCORING_NODES) -> "array[int]":
        """Return the table of `kernel.human.move_scores` for a game that `encode_game` packed."""
        self._worker.set_game(game)
        self._worker.start_search(self._no_deadline.memory)
        count = kernel.write_move_scores(
            self._worker, memoryview(self._rows), nodes, nodes + EXTRA_NODES
        )
        return self._rows[: (count + 1) * ROW_LENGTH]

    def deeper_scores(self, indices: list[int], nodes: int) -> list[int]:
        """Search some moves of the position that was last scored more deeply."""
        rows = array("h")
        for index in indices:
            rows += self._rows[index * ROW_LENGTH : (index + 1) * ROW_LENGTH]
        kernel.deepen_move_scores(self._worker, memoryview(rows), len(indices), nodes)
        return list(rows[ROW_DEEP::ROW_LENGTH])
