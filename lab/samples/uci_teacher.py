"""A UCI engine scores the positions of our games, and the quiet ones become samples.

A `go` costs Stockfish ten times what one more move in it does, and waiting for each answer would
cost as much again. So one search scores all of a fork's branches, and the teacher reads its
commands from a file. It must finish each search before it starts the next.
"""

import random
import re
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import chess
import numpy as np

from engine.board.encoding import decode_move
from engine.kernel.board.moves import Move, is_castling, is_en_passant
from engine.native.loader import kernel
from lab.games.players import Player, PlayerError
from lab.samples.selfplay import new_worker, packed_position_of, play_game, varied_start
from lab.samples.shards import (
    MAX_SAMPLE_SCORE,
    Samples,
    as_packed_positions,
    fens_of,
    make_samples,
    shuffled,
)

# Neighbouring positions are much alike, so only this share of them is used.
FORK_SHARE = 0.5
BRANCHES = 6
# A line's score, its first move, and where the reply to that lands and what it promotes to.
SCORED_LINE = re.compile(r" score cp (-?\d+) (?!\w+bound).*? pv (\w+)(?: \w\w(\w\d)([qrbn]?))?")
SQUARE_BITS = dict(zip(chess.SQUARE_NAMES, chess.BB_SQUARES, strict=True))


@dataclass(frozen=True)
class ShardJob:
    index: int
    seed: str
    openings: list[str]
    play_depth: int
    teacher: Player
    teacher_depth: int


class Fork(NamedTuple):
    """A position in a game, and a few moves from it, each with the position that it reaches."""

    packed: bytearray
    branches: dict[Move, bytearray]


def branch_out(packed: bytearray, moves: Iterable[Move]) -> dict[Move, bytearray]:
    """Return the positions that the first few of `moves` reach, leaving out checks.

    Castling and en passant are left out too, since a sample records neither right.
    """
    branches = {}
    for move in moves:
        branch = kernel.Rules(packed)
        branch.make_move(move)
        if not (is_castling(move) or is_en_passant(move) or branch.is_forced()):
            branches[move] = packed_position_of(branch)
        if len(branches) == BRANCHES:
            break
    return branches


def play_forks(job: ShardJob, rng: random.Random) -> tuple[list[Fork], list[int]]:
    """Return the forks of the job's games, and for each the result of its game."""
    forks: list[Fork] = []
    results: list[int] = []

    def add_fork(packed: bytearray, rules: kernel.Rules, best: Move) -> None:
        if rng.random() < FORK_SHARE:
            # The best move and some that lose nothing at once, as a search would try them.
            others = rng.choices(rules.moves(), k=3 * BRANCHES)
            safe = (move for move in dict.fromkeys(others) if rules.see_ge(move, 0))
            if branches := branch_out(packed, chain([best], safe)):
                forks.append(Fork(packed, branches))

    worker = new_worker()
    for opening in job.openings:
        result = play_game(worker, varied_start(opening, rng), job.play_depth, rng, add_fork)
        results += [result] * (len(forks) - len(results))
    return forks, results


@cache
def name_of(move: Move) -> str:
    return decode_move(move, chess960=False).uci()


def ask_teacher(teacher: Player, depth: int, forks: Sequence[Fork]) -> list[str]:
    """Return the teacher's output for each fork."""
    options = teacher.options | {"Hash": "1", "MultiPV": str(BRANCHES)}
    commands = ["uci", *(f"setoption name {name} value {value}" for name, value in options.items())]
    for fork, fen in zip(
        forks, fens_of(as_packed_positions([fork.packed for fork in forks])), strict=True
    ):
        moves = " ".join(map(name_of, fork.branches))
        commands.append(f"position fen {fen}\ngo depth {depth} searchmoves {moves}")
    # The end of its input may cut the last search short.
    commands.append("position startpos\ngo depth 1\n")
    with tempfile.TemporaryFile("w+") as asked, tempfile.TemporaryFile("w+") as answered:
        asked.write("\n".join(commands))
        asked.seek(0)
        subprocess.run(teacher.command, stdin=asked, stdout=answered, check=False)
        answered.seek(0)
        answers = answered.read().split("\nbestmove")[:-1]
    if len(answers) < len(forks):
        raise PlayerError(f"{teacher.name} answered {len(answers)} of {len(forks)} searches")
    return answers[: len(forks)]


def make_shard(job: ShardJob) -> tuple[int, Samples]:
    """Play a game from each of the job's openings, and return the samples, shuffled."""
    rng = random.Random(job.seed)
    forks, fork_results = play_forks(job, rng)
    answers = ask_teacher(job.teacher, job.teacher_depth, forks)

    rows = []
    for fork, result, answer in zip(forks, fork_results, answers, strict=True):
        reached = {name_of(move): packed for move, packed in fork.branches.items()}
        last_word = {line[1]: line for line in SCORED_LINE.findall(answer)}
        for score, move, reply_square, promotion in last_word.values():
            if move in reached and not promotion and abs(int(score)) <= MAX_SAMPLE_SCORE:
                rows.append((reached[move], int(score), result, SQUARE_BITS.get(reply_square, 0)))
    if not rows:
        raise PlayerError(f"{job.teacher.name} scored nothing: it needs `searchmoves` and MultiPV")

    packed_positions, scores, results, reply_squares = zip(*rows, strict=True)
    samples = make_samples(as_packed_positions(packed_positions), scores, results)
    # Each score was for the side that had just moved.
    samples["score"] *= np.where(samples["black_to_move"], 1, -1).astype(np.int16)
    # No static evaluation could know a score that rests on a capture.
    quiet = samples[samples["occupied"] & np.array(reply_squares, np.uint64) == 0]
    return job.index, shuffled(quiet, rng.getrandbits(64))
