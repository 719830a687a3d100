"""Compares the model's moves with people's, in the same positions."""

import math
import random
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import chess

from engine import Engine, Limits
from engine.results import winning_chances
from lab.benchmarking.figures import Figure
from lab.games.elo import Z_95
from lab.games.players import Game, Player, RunningPlayer
from lab.human.games import HumanGame
from lab.human.held_out import BANDS, Turn, band_name, sample_in_jobs, turns_of
from lab.jobs.workers import run_jobs

# This is the loss of winning chances that Lichess calls a blunder.
BLUNDER_LOSS = 15
JUDGE_LIMITS = "depth 10"
# A move this likely is always judged. One drawn move stands for all of the less likely ones.
ALWAYS_JUDGED_CHANCE = 0.04
OPENINGS = {"First moves": "", "Replies to 1. e4": "e4", "Replies to 1. d4": "d4"}


@dataclass(frozen=True)
class Trial:
    """What the checks are run on."""

    held_out: list[HumanGame]
    every_game: list[HumanGame]
    positions: int
    games: int
    judge: Player
    workers: int


class Losses(NamedTuple):
    """The winning chances that the person's move gave away, and the model's moves by chance."""

    person: float
    model: list[tuple[float, float]]


def check_guesses(trial: Trial) -> Iterator[Figure]:
    shares = []
    for band in BANDS:
        if jobs := sample_in_jobs(trial.held_out, band, 4 * trial.positions):
            hits = list(chain(*run_jobs(_guess, jobs, trial.workers)))
            shares.append(100 * statistics.mean(hits))
            name = f"Moves guessed, {band_name(band)}"
            yield Figure(name, shares[-1], None, "%", f"of {len(hits):,}")
    yield Figure("Moves guessed, mean of the bands", statistics.mean(shares), None, "%", least=46)


def _guess(turns: list[Turn]) -> list[bool]:
    engine, hits = Engine(hash_mb=1), []
    for turn in turns:
        board, played = turn.replay()
        hits.append(next(iter(engine.human_moves(board, turn.rating))) == played)
    return hits


def check_errors(trial: Trial) -> Iterator[Figure]:
    for band in BANDS:
        jobs = sample_in_jobs(trial.held_out, band, trial.positions)
        losses = list(chain(*run_jobs(partial(judge_turns, trial.judge), jobs, trial.workers)))
        for name, measure in (
            ("Chances given away", float),
            ("Blunders", lambda x: x >= BLUNDER_LOSS),
        ):
            people = [measure(each.person) for each in losses]
            model = [sum(chance * measure(loss) for chance, loss in each.model) for each in losses]
            if sum(people):
                yield _ratio(f"{name}, {band_name(band)}", model, people)


def _ratio(name: str, model: list[float], people: list[float]) -> Figure:
    ratio, mean = sum(model) / sum(people), statistics.mean(people)
    residuals = [ours - ratio * theirs for ours, theirs in zip(model, people, strict=True)]
    margin = Z_95 * statistics.pstdev(residuals) / math.sqrt(len(people)) / mean
    detail = f"±{margin:.2f}; people {mean:.3g} a move, in {len(people):,} positions"
    return Figure(name, ratio, 1.15, "times people's", detail, least=0.85)


def judge_turns(judge: Player, turns: list[Turn]) -> list[Losses]:
    engine, rng, results = Engine(hash_mb=1), random.Random(1), []
    with RunningPlayer(judge) as running:
        for turn in turns:
            board, played = turn.replay()
            judged = _moves_to_judge(engine.human_moves(board, turn.rating), rng)
            best = board.parse_uci(running.go(Game(board).position, JUDGE_LIMITS).move)
            moves = dict.fromkeys([best, played, *judged])
            worth = {move: _winning_chances(running, board, move) for move in moves}
            most = max(worth.values())
            model = [(chance, most - worth[move]) for move, chance in judged.items()]
            results.append(Losses(most - worth[played], model))
    return results


def _moves_to_judge(
    chances: dict[chess.Move, float], rng: random.Random
) -> dict[chess.Move, float]:
    likely = {move: chance for move, chance in chances.items() if chance >= ALWAYS_JUDGED_CHANCE}
    if others := [move for move in chances if move not in likely]:
        weights = [chances[move] for move in others]
        likely[rng.choices(others, weights)[0]] = sum(weights)
    return likely


def _winning_chances(judge: RunningPlayer, board: chess.Board, move: chess.Move) -> float:
    score = judge.go(Game(board).position, f"{JUDGE_LIMITS} searchmoves {move}").score or 0
    return winning_chances(score)


def check_openings(trial: Trial) -> Iterator[Figure]:
    """Too few games are held out to give people's shares, so this counts all of them."""
    engine = Engine(hash_mb=1)
    early = [turn for turn in turns_of(trial.every_game) if turn.ply < 2]
    for name, first_move in OPENINGS.items():
        board = chess.Board()
        if first_move:
            board.push_san(first_move)
        turns = [t for t in early if t.game.sans.split()[: t.ply] == first_move.split()]
        gaps = []
        for band in BANDS:
            if in_band := [turn for turn in turns if turn.rating in band]:
                people = Counter(turn.game.sans.split()[turn.ply] for turn in in_band)
                rating = round(statistics.mean(turn.rating for turn in in_band))
                for move, chance in engine.human_moves(board, rating).items():
                    gap = 100 * abs(chance - people[board.san(move)] / len(in_band))
                    gaps.append((gap, f"at most, for {board.san(move)} at {band_name(band)}"))
        gap, detail = max(gaps)
        yield Figure(name, gap, 10, "points from people's share", detail)


def check_speed(trial: Trial) -> Iterator[Figure]:
    engine, times_ms = Engine(seed=1), []
    for turn in chain(*(chain(*sample_in_jobs(trial.held_out, band, 250)) for band in BANDS)):
        board, _ = turn.replay()
        started = time.process_time()
        # The bot asks for two lines.
        engine.search(board, Limits(rating=turn.rating, lines=2))
        times_ms.append(1000 * (time.process_time() - started))
    detail = f"on average; 99% within {statistics.quantiles(times_ms, n=100)[-1]:.1f} ms"
    yield Figure("Processor time", statistics.mean(times_ms), 20, "ms a move", detail)
