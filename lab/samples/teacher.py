"""Another engine scores the positions of our games, and the quiet ones become samples.

A `go` costs Stockfish ten times what one more move in it does, and waiting for each answer would
cost as much again. So one search scores all of a fork's branches, and the teacher reads its
commands from a file. It must finish each search before it starts the next.
"""

import random
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import chess
import numpy as np

from engine.board.encoding import decode_move
from engine.kernel.board.moves import Move
from lab.games.players import Player, PlayerError
from lab.samples.selfplay import BRANCHES, Fork, play_games
from lab.samples.shards import Samples, as_packed_positions, fens_of, make_samples

MAX_SAMPLE_SCORE = 3000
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
    games = list(play_games(job.openings, job.play_depth, rng))
    forks = [fork for game in games for fork in game.forks]
    fork_results = [game.result for game in games for _ in game.forks]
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
    return job.index, quiet[np.random.default_rng(rng.getrandbits(64)).permutation(len(quiet))]
