"""Lichess's scale for a move and for a game, so that people recognise the judgements."""

import math
import statistics
from collections.abc import Sequence
from typing import Literal, TypeAlias

from engine.kernel.board.types import is_mate
from engine.results import moves_to_mate, winning_chances

Judgement: TypeAlias = Literal["inaccuracy", "mistake", "blunder"]

# Each judgement starts at this loss of winning chances.
LEAST_LOSS: dict[Judgement, int] = {"blunder": 15, "mistake": 10, "inaccuracy": 5}
# A move that allows or misses a mate is judged by how open the game is without that mate.
OPEN_CP: dict[Judgement, float] = {"blunder": 700, "mistake": 999, "inaccuracy": math.inf}
# A longer mate comes and goes with the depth of the search, so it counts only by its chances.
LONGEST_JUDGED_MATE = 5
# So great a lead is itself a mate that the search has not seen, and only a quick one is better.
OVERWHELMING_CP, LONGEST_PLAIN_MATE = 1500, 2
# Lichess's engine scores the same advantage higher than ours: by this share, up to this much.
LICHESS_EXCESS, MOST_LICHESS_EXCESS_CP = 1 / 3, 80


def on_lichess_scale(score_cp: int) -> int:
    excess = min(round(LICHESS_EXCESS * abs(score_cp)), MOST_LICHESS_EXCESS_CP)
    return score_cp if is_mate(score_cp) else score_cp + (excess if score_cp > 0 else -excess)


def judge(best_cp: int, played_cp: int) -> Judgement | None:
    """Both scores are for the side that moves."""
    if (lead_cp := _lead_without_mate(best_cp, played_cp)) is not None:
        return next(name for name, most_cp in OPEN_CP.items() if lead_cp <= most_cp)
    loss = winning_chances(best_cp) - winning_chances(played_cp)
    return next((name for name, least in LEAST_LOSS.items() if loss >= least), None)


def _lead_without_mate(best_cp: int, played_cp: int) -> int | None:
    """If the move misses or allows a mate, return the lead that the mating side has otherwise."""
    missed, allowed = moves_to_mate(best_cp) or 0, -(moves_to_mate(played_cp) or 0)
    longest = LONGEST_JUDGED_MATE if played_cp < OVERWHELMING_CP else LONGEST_PLAIN_MATE
    if 0 < missed <= longest and allowed >= 0:
        return played_cp
    if 0 < allowed <= LONGEST_JUDGED_MATE and -best_cp < OVERWHELMING_CP:
        return -best_cp
    return None


def move_accuracy(loss: float) -> float:
    return max(0, min(103.1668 * math.exp(-0.04354 * loss) - 2.1669, 100))


def accuracy(chances: Sequence[float], losses: dict[int, float]) -> float:
    """Return one side's accuracy, from 0 to 100.

    `chances` has one side's winning chances in every position, and `losses` what each of this
    side's moves lost, by its index. Moves count more where the chances swing, and the harmonic
    mean keeps one blunder from being lost among many easy moves.
    """
    size = max(2, min((len(chances) - 1) // 10, 8))
    windows = (chances[max(0, index + 2 - size) :][:size] for index in losses)
    weights = [max(0.5, min(statistics.pstdev(window), 12)) for window in windows]
    accuracies = list(map(move_accuracy, losses.values()))
    harmonic = statistics.harmonic_mean([max(each, 1) for each in accuracies])
    return (statistics.fmean(accuracies, weights) + harmonic) / 2
