"""A network plays a variant against itself, and its own searches score the positions.

This goes straight to the kernel: python-chess would cost several times what the searches do.
"""

import math
import random
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from engine import Engine, Network
from engine.board.encoding import PACKED_POSITION, encode_position
from engine.kernel.board.moves import Move, is_noisy
from engine.kernel.board.types import CRAZYHOUSE_REPETITION_PLIES, INFINITE, UNDECIDED, is_mate
from engine.limits import MAX_DEPTH
from engine.native.loader import kernel, kernel_for
from engine.search_control import Deadline
from engine.variants import VARIANTS
from lab.samples.shards import Samples, as_packed_positions, make_samples
from lab.samples.targets import TEACHER_SCALE_CP

# A game opens with up to this many random moves, and a few more follow by chance.
MAX_RANDOM_PLIES = 8
RANDOM_MOVE_SHARE = 0.04
MAX_PLIES = 400
# A search is cut short at this multiple of its nodes. With a poor network, captures have no end.
HARD_NODE_FACTOR = 30
# A game is drawn after so many plies without a capture or a pawn move.
MAX_IDLE_PLIES = 40
# A result counts this much for each ply that it is away, so that the network prefers a quick win.
DISCOUNT = 0.998
MOST_CERTAIN = 0.9995


@dataclass(frozen=True)
class GamesJob:
    path: Path
    network: Path
    seed: str
    positions: int
    # For each of White's moves, and for each of Black's.
    nodes: tuple[int, int]
    # A position's target takes this share from the next one's, and the rest from its own score.
    trace_decay: float


class Turn(NamedTuple):
    packed: bytearray
    # The search's expected result for the side to move, from -1 to 1.
    value: float
    # No static evaluation could know a score that rests on a capture, or on a duty such as check.
    is_quiet: bool
    was_best_played: bool


def make_variant_shard(job: GamesJob) -> tuple[Path, Samples]:
    network = Network.load(job.network)
    variant = VARIANTS[network.variant]
    engine = Engine(hash_mb=1, network=network)
    engine.prepare_for(variant)
    worker, start = engine.search_threads.workers[0], encode_position(variant.board())
    rng = random.Random(job.seed)
    rows: list[tuple[bytearray, int, int]] = []
    while len(rows) < job.positions:
        turns, outcome = play_game(
            worker, kernel_for(variant.name).Rules(start), len(start), job.nodes, rng
        )
        rows += scored_positions(turns, outcome, job.trace_decay)
    packed_positions, scores, results = zip(*rows, strict=True)
    return job.path, make_samples(as_packed_positions(packed_positions), scores, results, variant)


def play_game(
    worker: kernel.Worker,
    rules: kernel.Rules,
    packed_size: int,
    nodes: tuple[int, int],
    rng: random.Random,
) -> tuple[list[Turn], float]:
    """Return the turns, White's first, and the result for the side that would move next."""
    deadline = Deadline().memory
    random_plies = rng.randint(0, MAX_RANDOM_PLIES)
    turns: list[Turn] = []
    # The positions that could recur, latest first.
    recent = bytearray()
    while len(turns) < MAX_PLIES:
        packed = bytearray(packed_size)
        rules.write_packed(packed)
        idle_plies = PACKED_POSITION.unpack_from(packed)[-1]
        recent = packed + recent[: min(idle_plies, CRAZYHOUSE_REPETITION_PLIES) * packed_size]
        worker.set_game(recent)
        if (outcome := worker.outcome()) != UNDECIDED:
            return turns, outcome
        if idle_plies >= MAX_IDLE_PLIES:
            break
        moves = rules.moves()
        worker.start_search(deadline)
        score, best = search(worker, moves, nodes[len(turns) % 2])
        is_random = len(turns) < random_plies or rng.random() < RANDOM_MOVE_SHARE
        played = rng.choice(moves) if is_random else best
        is_quiet = not rules.is_forced() and not is_noisy(best)
        turns.append(
            Turn(packed, math.tanh(score / (2 * TEACHER_SCALE_CP)), is_quiet, played == best)
        )
        if is_mate(score) and not is_random:
            return turns, -turns[-1].value
        rules.make_move(played)
    return turns, 0


def search(worker: kernel.Worker, moves: list[Move], nodes: int) -> tuple[int, Move]:
    """Deepen until the nodes are spent. The best move so far is kept first in `moves`."""
    score = 0
    for depth in range(1, MAX_DEPTH):
        worker.set_root_moves(moves, HARD_NODE_FACTOR * nodes)
        found, line, _ = worker.search_root(depth, -INFINITE, INFINITE)
        if line:
            score = found
            moves.insert(0, moves.pop(moves.index(line[0])))
        if worker.nodes() >= nodes or is_mate(score) or len(moves) == 1:
            break
    return score, moves[0]


def scored_positions(
    turns: list[Turn], outcome: float, trace_decay: float
) -> list[tuple[bytearray, int, int]]:
    """Return each quiet position, with its target in centipawns and the result, both for White."""
    half_points = round(1 + outcome * (-1) ** len(turns))
    rows, target = [], outcome
    for ply, turn in reversed(list(enumerate(turns))):
        # What followed a random move says nothing about this position.
        share = trace_decay if turn.was_best_played else 0
        target = DISCOUNT * (share * -target + (1 - share) * turn.value)
        if turn.is_quiet:
            score = 2 * TEACHER_SCALE_CP * math.atanh(max(-MOST_CERTAIN, min(target, MOST_CERTAIN)))
            rows.append((turn.packed, round(score) * (-1) ** ply, half_points))
    return rows
