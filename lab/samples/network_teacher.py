"""A Stockfish network scores the quiet positions that our own searches evaluate.

Those are the positions that our network must know. Scoring one costs about as much as a few nodes
of a search, since no text and no search of the teacher's is involved.
"""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from engine.kernel.search.visit_log import VISIT_WORDS
from lab.samples.selfplay import new_worker, play_game, varied_start
from lab.samples.shards import MAX_SAMPLE_SCORE, SAMPLE, Samples, shuffled
from lab.samples.stockfish_file import load_teacher

# This is many times what a game at depth 5 has. Any further visits are left out.
MAX_VISITS = 500_000


@dataclass(frozen=True)
class VisitsJob:
    index: int
    seed: str
    openings: list[str]
    play_depth: int
    teacher: Path


def make_visits_shard(job: VisitsJob) -> tuple[int, Samples]:
    """Play a game from each of the job's openings, and return the samples, shuffled."""
    rng, worker, teacher = random.Random(job.seed), new_worker(), load_teacher(job.teacher)
    log = np.empty((MAX_VISITS, VISIT_WORDS), np.uint64).data.cast("B")
    worker.restart_visit_log(log)
    games = []
    for opening in job.openings:
        result = play_game(worker, varied_start(opening, rng), job.play_depth, rng)
        visits = worker.restart_visit_log(log)
        samples, scores = np.zeros(visits + 1, SAMPLE), np.zeros(visits + 1, np.int32)
        count = teacher.write_samples(samples.data, scores.data, log, visits, rng.getrandbits(62))
        samples["score"], samples["result"] = scores, result
        games.append(samples[:count][np.abs(scores[:count]) <= MAX_SAMPLE_SCORE])
    return job.index, shuffled(np.concatenate(games), rng.getrandbits(64))
