"""Elo estimates and the sequential probability ratio test (SPRT), from game pairs.

The two games of an opening are correlated, so a pair counts as one observation with five outcomes
(the pentanomial model). That gives more accurate intervals than counting single games.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

Z_95 = 1.96
SPRT_ERROR_RATE = 0.05
SPRT_BOUND = math.log((1 - SPRT_ERROR_RATE) / SPRT_ERROR_RATE)


class Estimate(NamedTuple):
    elo: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.elo:+.0f} Elo (95%: {self.low:+.0f} to {self.high:+.0f})"


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def _mean_and_variance(pair_scores: Sequence[float]) -> tuple[float, float]:
    mean = sum(pair_scores) / len(pair_scores)
    # One extra won pair and one lost pair keep a short, one-sided run from having no variance.
    padded = [*pair_scores, 0, 1]
    return mean, sum((score - mean) ** 2 for score in padded) / len(padded)


def estimate(pair_scores: Sequence[float]) -> Estimate:
    """Each score is a pair's share of its two points, from 0 to 1."""
    mean, variance = _mean_and_variance(pair_scores)
    margin = Z_95 * math.sqrt(variance / len(pair_scores))
    return Estimate(elo_of(mean), elo_of(mean - margin), elo_of(mean + margin))


def log_likelihood_ratio(pair_scores: Sequence[float], elo0: float, elo1: float) -> float:
    """Return the LLR of `elo1` over `elo0`. The SPRT ends when it reaches `SPRT_BOUND` in size."""
    mean, variance = _mean_and_variance(pair_scores)
    score0, score1 = score_of(elo0), score_of(elo1)
    return len(pair_scores) * (score1 - score0) * (2 * mean - score0 - score1) / (2 * variance)
